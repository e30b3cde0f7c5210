--- Shows what the commands of combo-ls return.
local server = require("combo.server")
local window = require("combo.window")

local M = {}

--- Runs a server command on the current buffer, saved or not, and shows its text.
---@param command string
---@param arguments combo.Arguments
---@param modifiers? table such as the `vertical` of `:vertical ComboPlan`
function M.show(command, arguments, modifiers)
  server.ask(vim.api.nvim_get_current_buf(), command, arguments, function(result)
    window.show("result", result.text, { modifiers = modifiers })
  end)
end

return M
