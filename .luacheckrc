std = "luajit+love"
max_line_length = 125
files["examples/love/test"].globals = { "love.keyboard.isDown", "love.graphics.isActive" }
