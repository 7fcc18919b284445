assert(loadfile(love.filesystem.getSource() .. "/../conf.lua"))()
