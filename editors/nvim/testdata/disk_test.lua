-- No buffer here is reloaded after the disk changes, and on Linux Neovim tells the server of no such change.
vim.o.autoread = false
local flow = T.open(".pi/flows/triage.md")

local function codes(want, buffer)
  T.becomes(function()
    return vim.tbl_map(function(d)
      return d.code
    end, vim.diagnostic.get(buffer))
  end, want)
end

-- The fix that creates an agent opens it, and it counts before it is saved.
T.go("scout")
T.type("cwtriager<Esc>")
vim.cmd("silent write")
T.faults({ "unknown-agent triager" })
vim.lsp.buf.code_action({ apply = true })
T.becomes(function()
  return vim.fn.expand("%:t")
end, "triager.md")
local agent = vim.api.nvim_get_current_buf()
codes({}, flow)
vim.cmd("silent write!")
T.ask("textDocument/hover")

-- An unedited buffer does not stand in for a file that has gone, or that has changed.
vim.fn.rename(".pi/agents", ".pi/away")
codes({ "unknown-agent" }, flow)
vim.fn.rename(".pi/away", ".pi/agents")
codes({}, flow)
local sound = vim.fn.readfile(".pi/agents/triager.md")
local longer = { "---", "name: triager", "description: d", ("# more\n"):rep(30) .. "tools: reed", "---" }
vim.fn.writefile(vim.split(table.concat(longer, "\n"), "\n"), ".pi/agents/triager.md")
codes({ "unknown-tool" }, agent)
codes({ "unknown-tool" }, flow)
vim.fn.writefile(sound, ".pi/agents/triager.md")
codes({}, nil)

-- A rename that is taken back leaves its name free, although its buffer stays.
local before = vim.fn.readfile(".pi/flows/triage.md")
T.go("triager")
vim.lsp.buf.rename("sorter")
-- Neovim saves the file that it moves, and would say so.
vim.cmd([[silent lua T.becomes(function() return vim.fn.expand("%:t") end, "sorter.md")]])
vim.cmd("silent wall")
T.ask("textDocument/hover")
vim.fn.delete(".pi/agents/sorter.md")
codes({ "unknown-agent" }, flow)
vim.fn.writefile(sound, ".pi/agents/triager.md")
vim.fn.writefile(before, ".pi/flows/triage.md")
codes({}, nil)
T.equal(vim.v.errmsg, "")
