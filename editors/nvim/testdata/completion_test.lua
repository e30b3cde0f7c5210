T.open(".pi/flows/triage.md")
vim.o.completeopt = "menu"

-- Types keys, presses CTRL-X CTRL-O, and stays in Insert mode until the line is as wanted.
local function complete(keys, want)
  local function line()
    return vim.trim(vim.api.nvim_get_current_line())
  end
  vim.keymap.set("i", "<F2>", function()
    T.becomes(line, want)
  end)
  T.type(keys .. "<C-x><C-o><F2><Esc>")
  T.equal(line(), want)
end

T.go("synthesiser")
complete("Crevi", "agent: reviewer")

T.go('kind == "bug"')
complete("Cki", "- when: sort.output.kind")
complete('A == "qu', '- when: sort.output.kind == "question"')

-- The open bracket keeps the YAML from parsing.
T.go("sort, fix.previous")
complete("Cfix.previous.te", "reads: [input, fix.previous.tests")
T.type("A]<Esc>")
-- The line no longer reads `sort`, which the prompt still names.
T.faults({ "unread-address sort.output.files" })
