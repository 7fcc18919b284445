function love.conf(t)
  t.window = nil
  t.modules.audio, t.modules.graphics, t.modules.joystick, t.modules.window = false, false, false, false
end
