function love.conf(t)
  t.window.title, t.window.width, t.window.height = "Sweepers", 960, 640
  t.modules.audio, t.modules.sound, t.modules.joystick = false, false, false
end
