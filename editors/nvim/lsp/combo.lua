--- The server tells a flow from other Markdown by itself, so only YAML and JSON are chosen by name.
---@param buffer integer
---@return boolean
local function may_be_ours(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local kind = name:match("%.(%a+)%.ya?ml$") or name:match("%.(answers)%.json$")
  return vim.bo[buffer].filetype == "markdown" or kind == "test" or kind == "answers"
end

---@type vim.lsp.Config
return {
  cmd = { "combo-ls", "--stdio" },
  filetypes = { "markdown", "yaml", "json" },
  init_options = { actsOnRuns = true },
  -- These are behind the lenses about a real run.
  ---@type table<string, fun(command: lsp.Command)>
  commands = {
    ["combo.openVisit"] = function(command)
      require("combo.runs").open(nil, command.arguments[1].node)
    end,
    ["combo.tryPrompt"] = function(command)
      require("combo.paid").try({}, command.arguments[1].node)
    end,
    ["combo.rerun"] = function()
      require("combo.paid").rerun({})
    end,
  },
  -- A new server cannot tell a buffer whose file has changed since it was read from one that has been edited.
  ---@param client vim.lsp.Client
  ---@param buffer integer
  on_attach = function(client, buffer)
    if not vim.bo[buffer].modified and vim.api.nvim_buf_line_count(buffer) > 1 then
      client:notify("combo/modified", { uri = vim.uri_from_bufnr(buffer), modified = false })
    end
  end,
  handlers = {
    ["combo/previewChanged"] = function()
      require("combo.runs").changed()
    end,
  },
  ---@param buffer integer
  ---@param attach fun(root?: string)
  root_dir = function(buffer, attach)
    if may_be_ours(buffer) then
      attach(vim.fs.root(buffer, { ".git", ".pi" }))
    end
  end,
}
