---@param name string
---@param server_command string
---@param description string
---@param argument? "input"|"test" what the rest of the command line is, if it takes anything
local function define(name, server_command, description, argument)
  ---@param call vim.api.keyset.create_user_command.command_args
  vim.api.nvim_create_user_command(name, function(call)
    require("combo").show(server_command, argument and call.args ~= "" and { [argument] = call.args } or {}, call.smods)
  end, { desc = description, nargs = argument and "?" or 0 })
end

define("ComboPlan", "combo.plan", "Show this flow's plan")
define("ComboDryRun", "combo.dryRun", "Dry-run this flow, with an optional input", "input")
define("ComboPaths", "combo.paths", "Show every way this flow can end")
define("ComboTest", "combo.test", "Run this flow's tests, or the one named", "test")

---@param name string
---@param options vim.api.keyset.user_command
---@param run fun(call: vim.api.keyset.create_user_command.command_args)
local function command(name, options, run)
  vim.api.nvim_create_user_command(name, run, options)
end

command("ComboLastRun", { desc = "Show this flow's last real run, and follow it" }, function(call)
  require("combo.runs").follow(call.smods)
end)

---@param typed string
---@return string[]
local function parts(typed)
  return vim.tbl_filter(function(part)
    return vim.startswith(part, typed)
  end, { "prompt", "transcript", "answer", "diff" })
end

command("ComboVisit", { desc = "Show a part of the last run's visit of this node", nargs = "?", complete = parts }, function(call)
  require("combo.runs").open(call.fargs[1], nil, call.smods)
end)

command("ComboRun", { desc = "Run this flow on real models, with an input", nargs = "?" }, function(call)
  require("combo.paid").run(call.args, call.smods)
end)

command("ComboRerun", { desc = "Rerun this flow, and pay for what has changed", nargs = "*" }, function(call)
  require("combo.paid").rerun(call.fargs, call.smods)
end)

command("ComboTry", { desc = "Try this node's prompt on the last run, for one turn", nargs = "*" }, function(call)
  require("combo.paid").try(call.fargs)
end)
