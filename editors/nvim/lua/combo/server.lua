--- The commands of combo-ls.
local M = {}

---@class combo.Arguments
---@field input? string a dry run's input
---@field test? string one test's name
---@field node? string a node's path
---@field line? integer a line, from 0, which stands for the node that is written there
---@field visit? string a visit's path
---@field dropDryRun? boolean lets the hints show the last real run again
---@field part? string what to read of that visit

---@param message string
function M.warn(message)
  vim.notify(message, vim.log.levels.WARN)
end

--- Runs a command on a buffer, saved or not. A refusal is shown, and `done` is then not called.
---@param buffer integer not 0, or the request would overtake the edits that Neovim has yet to send
---@param command string
---@param arguments combo.Arguments
---@param done fun(result: table)
function M.ask(buffer, command, arguments, done)
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "combo" })[1]
  if not client then
    M.warn("combo-ls is not attached to this buffer: see :checkhealth vim.lsp")
    return
  end
  local argument = vim.tbl_extend("force", arguments, { uri = vim.uri_from_bufnr(buffer), show = false })
  ---@param err? lsp.ResponseError
  ---@param result table
  client:request("workspace/executeCommand", { command = command, arguments = { argument } }, function(err, result)
    if err then
      M.warn(err.message)
    else
      done(result)
    end
  end, buffer)
end

return M
