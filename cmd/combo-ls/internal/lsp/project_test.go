package lsp

import (
	"os"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

const (
	agentFile  = ".pi/agents/mine.md"
	calleeFile = ".pi/flows/g.md"
)

func (e *editor) save(name string) {
	e.write(name, e.texts[name])
	e.notify("textDocument/didSave", e.about(name))
}

func TestNoFaultsIsAnEmptyList(t *testing.T) {
	e := start(t, "{}", nil)
	e.set(flowFile, oneNode("f", "agent: nobody"))
	e.expect(flowFile, "unknown-agent")
	e.set(flowFile, oneNode("f", "agent: scout"))
	e.expect(flowFile, "")
	e.await("empty list", func() bool { return strings.Contains(string(e.published[e.uri(flowFile)]), `"diagnostics":[]`) })
}

func TestADeletedFileLosesItsFaultsAndItsCallersAreCheckedAgain(t *testing.T) {
	const closedCaller = ".pi/flows/h.md"
	e := start(
		t,
		fullClient,
		map[string]string{calleeFile: oneNode("g", "agent: nobody"), closedCaller: oneNode("h", "flow: g, input: input")},
	)
	e.set(flowFile, oneNode("f", "flow: g, input: input"))
	e.expect(flowFile, "broken-flow")
	e.expect(calleeFile, "unknown-agent")
	e.expect(closedCaller, "broken-flow")

	e.must(os.Remove(e.path(calleeFile)))
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri(calleeFile), "type": 3}}})
	e.expect(calleeFile, "")
	e.expect(flowFile, "unknown-flow")
	e.expect(closedCaller, "unknown-flow")
	e.await("watcher", func() bool { return len(e.heard["client/registerCapability"]) == 1 })
}

func TestAChangeFromAShellIsSeenAtTheNextEditOrSave(t *testing.T) {
	e := start(t, "{}", nil)
	text := strings.Replace(
		oneNode("f", "agent: mine"),
		"---\n## a",
		"  - { id: b, flow: g, input: input }\n  - { id: c, check: t.sh }\n---\n## a",
		1,
	)
	e.set(flowFile, text)
	e.expect(flowFile, "unknown-agent unknown-flow check-script-missing")
	for i, step := range []struct{ file, text, want string }{
		{agentFile, agentText("mine", ""), "unknown-flow check-script-missing"},
		{calleeFile, oneNode("g", "ask: Why?"), "check-script-missing"},
		{"t.sh", "true\n", ""},
		// These keep the size, and come within one tick of the clock.
		{agentFile, agentText("nine", ""), "unknown-agent"},
		{agentFile, agentText("mine", ""), ""},
		{calleeFile, oneNode("g", "aks: Why?"), "broken-flow"},
		{agentFile, agentText("mine", "skills: tidy\n"), "unknown-skill broken-flow"},
		{".pi/skills/deep/tidy/SKILL.md", "---\ndescription: d\n---\n", "broken-flow"},
	} {
		e.write(step.file, step.text)
		if i%2 == 0 {
			e.set(flowFile, text)
		} else {
			e.save(flowFile)
		}
		e.expect(flowFile, step.want)
	}
}

func TestARenameEditsAFileAsItIsNow(t *testing.T) {
	e := start(t, fullClient, map[string]string{agentFile: agentText("mine", ""), calleeFile: oneNode("g", "agent: mine, oops: 1")})
	e.set(flowFile, oneNode("f", "agent: mine"))
	e.expect(calleeFile, "unknown-key")
	e.write(calleeFile, oneNode("g", "retry: 1, agent: mine"))
	edit := call[*protocol.WorkspaceEdit](
		e,
		"textDocument/rename",
		with(e.at(flowFile, strings.Index(e.texts[flowFile], "mine")), "newName", "yours"),
	)
	if got := e.edited(edit)[calleeFile]; got != oneNode("g", "retry: 1, agent: yours") {
		t.Errorf("the file becomes %q", got)
	}
}

func TestTestsFollowTheirFlow(t *testing.T) {
	const closed, open = ".pi/flows/f.test.yaml", ".pi/flows/f.answers.yaml"
	e := start(t, fullClient, map[string]string{closed: "tests: [{ name: t, expect: { visits: { a: 1 } } }]\n"})
	sound := oneNode("f", "ask: Why?")
	e.set(open, "a: because\n")
	e.expect(open, "unknown-flow")
	e.expect(closed, "unknown-flow")
	e.set(flowFile, strings.Replace(sound, "id: a", "id: b", 1))
	e.expect(open, "answer-unknown-node")
	e.expect(closed, "answer-unknown-node")

	e.set(flowFile, oneNode("f", "ask: Why?, oops: 1"))
	e.expect(open, "broken-flow")
	if _, err := try[any](e, "textDocument/rename", with(e.at(flowFile, strings.Index(sound, "a, ask")), "newName", "b")); err == nil {
		t.Error("a node is renamed without its keys")
	}
	e.set(flowFile, sound)
	e.expect(open, "")
	e.expect(closed, "")
}

func TestABufferWinsOverTheDisk(t *testing.T) {
	const skill, closed = ".pi/skills/tidy/SKILL.md", ".pi/flows/h.md"
	e := start(t, fullClient, map[string]string{
		agentFile: agentText("mine", "skills: tidy\n"), skill: "---\ndescription: d\n---\n",
		calleeFile: oneNode("g", "agent: mine"), closed: oneNode("h", "flow: g, input: input"),
	})
	e.set(flowFile, oneNode("f", "flow: g, input: input"))
	e.expect(flowFile, "")
	for name, text := range map[string]string{
		agentFile: agentText("renamed", ""), skill: "---\ndescription: d\ndisable-model-invocation: true\n---\n", calleeFile: "---\n",
	} {
		e.set(name, text)
		e.expect(flowFile, "broken-flow")
		e.expect(closed, "broken-flow")
		e.close(name)
		e.expect(flowFile, "")
		e.expect(closed, "")
	}
	e.await("refresh", func() bool { return len(e.heard["workspace/inlayHint/refresh"]) > 0 })
}

func TestABufferThatWasNeverSavedCounts(t *testing.T) {
	e := start(t, "{}", nil)
	e.set(flowFile, oneNode("f", "flow: g, input: input"))
	e.expect(flowFile, "unknown-flow")
	e.set(calleeFile, oneNode("g", "agent: mine"))
	e.expect(flowFile, "broken-flow")
	e.set(agentFile, agentText("mine", ""))
	e.expect(flowFile, "")
	e.set(calleeFile, oneNode("g", "flow: f, input: input"))
	e.expect(flowFile, "call-cycle")
	e.expect(calleeFile, "call-cycle")
}

func TestEachFileHasItsOwnProject(t *testing.T) {
	e := start(t, "{}", map[string]string{
		"one/" + agentFile: agentText("mine", ""), "two/.pi/agents/other.md": agentText("other", ""),
		"kit/agents/mine.md": agentText("mine", ""), "home/user/agents/everywhere.md": agentText("everywhere", ""),
	})
	wanted := map[string]string{
		"one/" + flowFile: "", "two/" + flowFile: "unknown-agent", "kit/flows/f.md": "", "home/user/flows/f.md": "unknown-agent",
	}
	for name, want := range wanted {
		e.set(name, oneNode("f", "agent: mine"))
		e.expect(name, want)
		e.set(name, oneNode("f", "agent: everywhere"))
		e.expect(name, "")
	}
	at := e.at("one/"+flowFile, strings.Index(e.texts["one/"+flowFile], "everywhere"))
	if uses := call[[]protocol.Location](e, "textDocument/references", at); len(uses) != 4 {
		t.Errorf("want a use in each of four flows, got %v", uses)
	}
}

func TestOtherMarkdownIsLeftAlone(t *testing.T) {
	e := start(t, fullClient, nil)
	others := map[string]string{
		"README.md": "# Title\n", "docs/post.md": "---\ntitle: [broken\n---\n## a\n", "docs/flows/intro.md": "# Flows\n",
		"docs/agents/x.md":      "---\ntitle: x\n---\n",
		".pi/skills/s/SKILL.md": "---\nname: s\n---\n", ".pi/flows/notes.txt": "---\n", "untitled:1": oneNode("f", "agent: x"),
		"ci/build.test.yaml": "suite: x\n",
	}
	for name, text := range others {
		e.set(name, text)
		methods := []string{
			"hover", "completion", "definition", "documentSymbol", "foldingRange", "codeLens", "semanticTokens/full", "prepareRename",
		}
		for _, method := range methods {
			if got := string(call[protocol.LSPAny](e, "textDocument/"+method, e.at(name, 2))); got != "" && got != "null" && got != "[]" {
				t.Errorf("%s of %s is %s", method, name, got)
			}
		}
	}
	// A file is a flow for as long as it reads as one.
	e.set("docs/f.md", oneNode("f", "agent: nobody"))
	e.expect("docs/f.md", "unknown-agent")
	e.set("docs/f.md", "# Notes\n")
	delete(e.texts, "docs/f.md")
	e.expect("docs/f.md", "")
	e.await("silence", func() bool { return len(e.published) == 1 })
}

func TestMissingScriptsAreASetting(t *testing.T) {
	e := connect(t, nil)
	call[any](e, "initialize", object{"capabilities": object{}, "initializationOptions": object{"scripts": false}})
	e.set(flowFile, oneNode("f", "check: t.sh"))
	e.expect(flowFile, "")
	for _, step := range []struct {
		settings any
		want     string
	}{{object{"combo": object{"scripts": true}}, "check-script-missing"}, {[]any{}, "check-script-missing"}, {object{"scripts": false}, ""}} {
		e.notify("workspace/didChangeConfiguration", object{"settings": step.settings})
		e.expect(flowFile, step.want)
	}
}

func TestAShippedFileOpensAsAReadOnlyCopy(t *testing.T) {
	e := start(t, fullClient, nil)
	name := flowFile
	e.set(name, oneNode("f", "flow: build, input: input"))
	for _, word := range []string{"build", "planner"} {
		at := call[[]protocol.Location](e, "textDocument/definition", e.at(name, strings.Index(e.texts[name], word)))
		name = e.name(at[0].URI)
		if info, err := os.Stat(e.path(name)); err != nil || info.Mode()&0o222 != 0 || !strings.HasPrefix(name, "home/cache/") {
			t.Fatalf("%s is not a read-only file in the cache: %v", name, err)
		}
		e.set(name, e.file(name).Text)
		e.expect(name, "")
		if _, err := try[any](e, "textDocument/prepareRename", e.at(name, strings.Index(e.texts[name], word))); err == nil {
			t.Errorf("%s can be renamed", word)
		}
	}
}

func TestAFaultLinksToItsPage(t *testing.T) {
	e := start(t, fullClient, nil)
	e.set(flowFile, oneNode("f", "agent: nobody"))
	page := e.file(e.name(e.diagnosticsOf(flowFile)[0].CodeDescription.Href)).Text
	if !strings.HasPrefix(page, "# unknown-agent\n") || !strings.Contains(page, "```diff") {
		t.Errorf("the page is %q", page)
	}
}

func TestAFolderThatCannotBeListedIsNotAPass(t *testing.T) {
	e := start(t, "{}", map[string]string{".pi/agents": "a file"})
	e.set(flowFile, oneNode("f", "agent: scout"))
	if got := e.diagnosticsOf(flowFile); len(got) != 1 || !strings.Contains(string(got[0].Message.(protocol.String)), "cannot list") {
		t.Errorf("the diagnostics are %v", got)
	}
}
