-- A real run, on the scripted model of real_test.go, which holds the coder's reply until a file exists.
vim.g.combo_run_arguments = { "--base-url", vim.env.MODEL_URL, "--model", "scripted" }
local flow = T.open(".pi/flows/triage.md")
local home = vim.api.nvim_get_current_win()

local function notice(part)
  T.becomes(function()
    return T.notices[#T.notices] and T.notices[#T.notices]:find(part, 1, true) and part or T.notices
  end, part)
end

local function lenses()
  local client = vim.lsp.get_clients({ bufnr = flow })[1]
  local reply = client:request_sync("textDocument/codeLens", { textDocument = { uri = vim.uri_from_bufnr(flow) } }, 30000, flow)
  return vim.tbl_map(function(lens)
    return lens.command
  end, reply.result),
    client
end

vim.cmd.ComboLastRun()
notice("triage has not been run")

-- Nothing runs in a project that is not trusted.
vim.secure.trust({ action = "deny", path = vim.fn.getcwd() })
vim.cmd("ComboRun $(touch oops) is off")
notice("needs a trusted project")
vim.secure.trust({ action = "allow", path = vim.fn.getcwd() })
-- The project is the flow's, wherever Neovim works.
local project = vim.fn.getcwd()
vim.cmd.cd("..")
vim.cmd("ComboRun $(touch oops) is off")
vim.cmd("ComboRun $(touch oops) is off")
notice("already under way")
vim.fn.chdir(project)

T.becomes(function()
  return vim.uv.fs_stat(vim.env.HELD) ~= nil
end, true)
vim.cmd.ComboLastRun()
T.holds(T.shown("Run 2"), "● code")
vim.fn.delete(vim.env.HELD)
T.becomes(function()
  return T.text(vim.fn.bufnr("combo://run")):find("✓ triage", 1, true) ~= nil
end, true)
vim.cmd.only()

T.go("Fix the bug")
vim.cmd("ComboVisit prompt")
T.holds(T.shown("── system prompt"), "$(touch oops) is off")
vim.cmd.ComboVisit()
T.holds(T.shown("── result of write"), "I wrote plainly")
vim.cmd("ComboVisit diff")
T.shown("+plainly")
T.go("## code")
T.holds(T.ask("textDocument/hover").contents.value, "I wrote plainly")
T.go("- id: tests")
vim.cmd.ComboVisit()
T.shown("all green")
T.go("## answer")
vim.cmd.ComboTry()
notice("act/answer has no visit")

-- A try and a rerun keep the run's model, whatever a new run would get.
vim.g.combo_run_arguments = { "--model", "nobody/nothing" }

-- Another project's unsaved flow is no obstacle.
local alien = vim.fn.bufadd(project .. "-other/.pi/flows/alien.md")
vim.fn.bufload(alien)
vim.api.nvim_buf_set_lines(alien, 0, -1, false, { "unsaved" })

-- The try saves the edit. Its lens does what the command does.
vim.cmd("%s/Fix the bug/Fix the bug politely/")
T.go("Fix the bug")
vim.cmd.ComboTry()
local commands, client = lenses()
client:exec_cmd(vim.iter(commands):rev():find(function(command)
  return command.title == "Try this prompt"
end))
notice("A try of act/fix#1/code is already under way")
T.becomes(vim.fn.tabpagenr, 2)
local left, right = unpack(vim.api.nvim_tabpage_list_wins(0))
T.holds(T.text(vim.api.nvim_win_get_buf(left)), "I wrote plainly")
T.holds(T.text(vim.api.nvim_win_get_buf(right)), "I wrote politely")
T.holds(T.text(vim.api.nvim_win_get_buf(right)), "+politely")
T.equal(vim.wo[right].diff, true)
T.equal(vim.fn.readfile("fixed.txt"), { "plainly" })

vim.api.nvim_set_current_win(home)
T.go("Fix the bug")
vim.cmd("ComboTry --model nobody/nothing --repeat 0")
notice("--repeat")

-- What a try gave after Neovim was left is shown in place of a new one.
local run_dir = vim.fn.glob(project .. "/.pi/runs/2*")
local left_behind = vim.fs.joinpath(vim.fn.stdpath("state"), "combo", vim.fn.sha256(run_dir .. " act/fix#1/code") .. ".json")
vim.fn.writefile({}, left_behind)
vim.fn.writefile({ tostring(vim.uv.os_getpid()) }, left_behind .. ".pid")
vim.cmd.ComboTry()
notice("Ask again for its answer")
vim.fn.writefile({ '{"before": {"text": "then"}, "tries": [{"text": "while away"}]}' }, left_behind)
vim.cmd.ComboTry()
notice("after Neovim was left")
T.equal(T.text(), "while away")

vim.api.nvim_set_current_win(home)
vim.ui.select = function(choices, options, done)
  T.holds(options.prompt, "its prompt has changed")
  done(choices[1])
end
vim.cmd.ComboRerun()
vim.cmd.ComboLastRun()
T.becomes(function()
  local text = vim.fn.bufloaded("combo://run") == 1 and T.text(vim.fn.bufnr("combo://run")) or ""
  return text:find("✓ triage", 1, true) ~= nil and text:find("(reused)", 1, true) ~= nil
end, true)
T.equal(vim.fn.readfile("fixed.txt"), { "politely" })
T.go("Say what kind")
vim.cmd.ComboVisit()
T.holds(T.shown("── system prompt"), '"kind": "bug"')
T.equal(vim.uv.fs_stat("oops"), nil)
