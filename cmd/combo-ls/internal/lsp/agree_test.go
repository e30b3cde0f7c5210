package lsp

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"go.lsp.dev/protocol"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/dryrun/flowtest"
	"github.com/combo-flows/combo/faults"
)

var seeds = flag.Int("seeds", 10, "how many random sittings to compare with `combo check`")

// variants gives each file of a random project the texts that it may have.
var variants = map[string][]string{
	agentFile: {
		agentText("mine", ""), agentText("mine", "skills: tidy\n"), agentText("mine", "tools: bsah\n"), agentText("yours", ""), "",
	},
	".pi/agents/yours.md": {agentText("yours", "tools: read\n"), agentText("mine", ""), agentText("mines", "")},
	".pi/agents/scout.md": {agentText("scout", ""), agentText("scout", "tools: [")},
	flowFile: {
		oneNode("f", "agent: mine"), oneNode("f", "agent: yours"), oneNode("f", "flow: g, input: input"), oneNode("f", "agent: scout"),
	},
	calleeFile: {
		oneNode("g", "agent: mine"), oneNode("g", "flow: hop, input: input"), oneNode("g", "check: .pi/checks/test.sh"), "---\n",
	},
	".pi/flows/hop.md": {
		oneNode("hop", "flow: f, input: input"), oneNode("hop", "check: tools/lint"), oneNode("hop", "flow: explore, input: input"),
		oneNode("hop", "flow: hops, input: input"), strings.ReplaceAll(oneNode("hop", "agent: minor"), "\n", "\r\n"),
	},
	".pi/flows/f.test.yaml": {
		"tests: [{ name: t, fill: true, expect: { visits: { a: 1 } } }]\n", "tests: [{ name: t, expect: { visits: { b: 1 } } }]\n",
	},
	".pi/skills/tidy/SKILL.md": {"---\ndescription: d\n---\n", "---\ndescription: d\ndisable-model-invocation: true\n---\n"},
	".pi/checks/test.sh":       {"true\n"},
	".pi/pipelines/old.md":     {"---\nname: old\n---\n"},
	"tools/lint":               {"true\n"},
}

// sitting is a person who does random things to a project, in an editor and in a shell.
type sitting struct {
	*editor
	random *rand.Rand
	// scripts is the setting of that name.
	scripts bool
	// undo takes back the last rename, if there is one.
	undo func()
	done []string
}

// TestTheProblemsAreThoseOfComboCheck has an editor that never reports a change on the disk, and seldom reloads a buffer.
func TestTheProblemsAreThoseOfComboCheck(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := &sitting{editor: connect(t, nil), random: rand.New(rand.NewPCG(seed, 17)), scripts: true}
			s.server.publisher.pace = pace{lull: time.Millisecond, glance: 2 * time.Millisecond}
			s.makeBranches()
			s.initialize(fullClient)
			s.agree()
			steps := []func(){
				s.create, s.destroy, s.move, s.checkOut, s.checkOut, s.open, s.open, s.closeTab, s.reload,
				s.editAndSave, s.editAndUndo, s.rename, s.undoRename, s.switchScripts,
			}
			for range 40 {
				pick(s, steps)()
				s.agree()
			}
		})
	}
}

func pick[T any](s *sitting, among []T) T { return among[s.random.IntN(len(among))] }

func (s *sitting) note(words ...string) { s.done = append(s.done, strings.Join(words, " ")) }

func (s *sitting) anyFile() string { return pick(s, slices.Sorted(maps.Keys(variants))) }

// anyTab returns an open file, or nothing.
func (s *sitting) anyTab() string {
	if len(s.texts) == 0 {
		return ""
	}
	return pick(s, slices.Sorted(maps.Keys(s.texts)))
}

func (s *sitting) onDisk(name string) (string, bool) {
	data, err := os.ReadFile(s.path(name))
	return string(data), err == nil
}

func (s *sitting) git(args ...string) {
	cmd := exec.CommandContext(s.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

var branches = []string{"bare", "one", "two"}

// makeBranches leaves the first branch without a project.
func (s *sitting) makeBranches() {
	s.must(os.RemoveAll(s.path(".git")))
	s.git("init", "--template=")
	s.write(".gitignore", "home\n")
	for _, branch := range branches {
		s.git("add", "--all")
		s.git("commit", "--allow-empty", "--message", branch)
		s.git("branch", branch)
		for _, name := range slices.Sorted(maps.Keys(variants)) {
			s.write(name, pick(s, variants[name]))
		}
		s.must(os.Remove(s.path(s.anyFile())))
	}
}

// settle waits until the server has handled what the editor sent. A person takes longer than that to reach a shell.
func (s *sitting) settle() { call[any](s.editor, "textDocument/foldingRange", s.about("none")) }

func (s *sitting) checkOut() {
	branch := pick(s, branches)
	s.note("check out", branch)
	s.git("checkout", "--force", branch)
}

func (s *sitting) create() {
	name := s.anyFile()
	s.note("write", name)
	s.write(name, pick(s, variants[name]))
}

// anyPath returns a file, or one of the folders above it.
func (s *sitting) anyPath() string {
	name := s.anyFile()
	for s.random.IntN(3) == 0 && filepath.Dir(name) != "." {
		name = filepath.Dir(name)
	}
	return name
}

func (s *sitting) destroy() {
	name := s.anyPath()
	s.note("remove", name)
	s.must(os.RemoveAll(s.path(name)))
}

// move renames a file or a folder, or gives it its name back.
func (s *sitting) move() {
	from := s.anyPath()
	to := strings.TrimSuffix(from, ".md") + "s" + strings.TrimPrefix(from, strings.TrimSuffix(from, ".md"))
	if _, err := os.Stat(s.path(to)); err == nil {
		from, to = to, from
	}
	s.note("move", from, to)
	s.must(os.RemoveAll(s.path(to)))
	if err := os.Rename(s.path(from), s.path(to)); !os.IsNotExist(err) {
		s.must(err)
	}
}

func (s *sitting) load(name string) {
	if text, found := s.onDisk(name); found {
		s.note("load", name)
		s.set(name, text)
		s.settle()
	}
}

func (s *sitting) open() { s.load(s.anyFile()) }

func (s *sitting) reload() { s.load(s.anyTab()) }

func (s *sitting) closeTab() {
	if name := s.anyTab(); name != "" {
		s.note("close", name)
		s.close(name)
	}
}

// editAndSave may begin with a new buffer.
func (s *sitting) editAndSave() {
	name := s.anyFile()
	s.note("edit and save", name)
	s.set(name, pick(s, variants[name]))
	s.save(name)
}

func (s *sitting) editAndUndo() {
	if name := s.anyTab(); name != "" {
		s.note("edit and undo", name)
		before := s.texts[name]
		s.set(name, "typed"+before)
		s.settle()
		s.set(name, before)
	}
}

// rename renames an agent as VS Code does: it opens and saves each file, and keeps the buffers of the old names.
func (s *sitting) rename() {
	s.load(agentFile)
	at := strings.Index(s.texts[agentFile], "mine")
	if at < 0 {
		return
	}
	edit, err := try[*protocol.WorkspaceEdit](s.editor, "textDocument/rename", with(s.at(agentFile, at), "newName", "ours"))
	if err != nil || edit == nil {
		return
	}
	s.note("rename")
	after, before := s.edited(edit), map[string]string{}
	for name := range after {
		before[name], _ = s.onDisk(name)
	}
	s.apply(after)
	s.undo = func() { s.apply(before) }
}

func (s *sitting) undoRename() {
	if s.undo != nil {
		s.note("undo the rename")
		s.undo()
		s.undo = nil
	}
}

// apply saves some texts through their buffers, and removes each file that has none.
func (s *sitting) apply(texts map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if texts[name] == "" {
			s.must(os.RemoveAll(s.path(name)))
			continue
		}
		s.set(name, texts[name])
		s.save(name)
	}
}

func (s *sitting) switchScripts() {
	s.scripts = !s.scripts
	s.note("scripts", fmt.Sprint(s.scripts))
	s.notify("workspace/didChangeConfiguration", object{"settings": object{"scripts": s.scripts}})
}

// checked returns what `combo check` finds.
func (e *editor) checked(scripts bool, arguments ...string) (list []faults.Fault) {
	p, err := project.Open(project.Options{Dir: e.dir, Home: e.server.options.Home, UserDir: e.server.options.UserDir})
	e.must(err)
	found, err := p.Check(arguments...)
	e.must(err)
	for _, result := range found.Flows {
		list = slices.Concat(list, result.Faults, result.Warnings)
		if scripts {
			list = append(list, p.MissingScripts(result)...)
		}
	}
	for _, agent := range found.Agents {
		list = append(list, agent.Faults...)
	}
	for _, file := range found.Tests {
		list = append(list, flowtest.Load(file).Faults...)
	}
	return list
}

func problem(uri string, d protocol.Diagnostic) string {
	return fmt.Sprint(uri, " ", d.Range, " ", d.Code, " ", d.Message)
}

func (s *sitting) problems() (lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for uri, raw := range s.published {
		var params protocol.PublishDiagnosticsParams
		s.must(protocol.Unmarshal(raw, &params))
		for _, d := range params.Diagnostics {
			lines = append(lines, problem(uri, d))
		}
	}
	slices.Sort(lines)
	return lines
}

// agree waits until the editor has the problems of `combo check`.
func (s *sitting) agree() {
	s.settle()
	var want []string
	for _, fault := range s.checked(s.scripts) {
		want = append(want, problem(string(s.uriOf(fault.File.Path)), s.diagnostic(fault)))
	}
	slices.Sort(want)
	for deadline := time.After(patience); !slices.Equal(s.problems(), want); {
		select {
		case <-s.changed:
		case <-deadline:
			s.Fatalf("after\n%s\n(-check +editor)\n%s", strings.Join(s.done, "\n"), gocmp.Diff(want, s.problems()))
		}
	}
}

func (e *editor) remove(name string) {
	e.diagnosticsOf(name)
	e.must(os.Remove(e.path(name)))
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri(name), "type": 3}}})
}

func TestOnlyUnsavedChangesOutliveTheirFile(t *testing.T) {
	sound := agentText("mine", "")
	e := start(t, fullClient, map[string]string{agentFile: sound, flowFile: oneNode("f", "agent: mine")})
	say := func(modified bool) { e.notify(modifiedMethod, object{"uri": e.uri(agentFile), "modified": modified}) }
	e.set(flowFile, e.file(flowFile).Text)
	e.set(agentFile, sound)
	e.remove(agentFile)
	e.expect(flowFile, "unknown-agent")
	if call[*protocol.Hover](e, "textDocument/hover", e.at(agentFile, len("---\nna"))) == nil {
		t.Error("the tab has no hover")
	}
	e.set(agentFile, sound+"More.\n")
	e.expect(flowFile, "")
	e.set(agentFile, sound)
	e.expect(flowFile, "unknown-agent")
	say(true)
	e.expect(flowFile, "")

	// A tab that is opened with no file is a new one, unless the editor says otherwise.
	e.close(agentFile)
	e.expect(flowFile, "unknown-agent")
	e.set(agentFile, sound)
	e.expect(flowFile, "")
	say(false)
	e.expect(flowFile, "unknown-agent")
}

func TestARenameRefusesToEditAnOutdatedBuffer(t *testing.T) {
	e := start(t, fullClient, map[string]string{agentFile: agentText("mine", ""), calleeFile: oneNode("g", "agent: mine")})
	e.set(calleeFile, e.file(calleeFile).Text)
	e.expect(calleeFile, "")
	e.write(calleeFile, oneNode("g", "retry: 1, agent: mine"))
	e.set(agentFile, e.file(agentFile).Text)
	_, err := try[any](e, "textDocument/rename", with(e.at(agentFile, len("---\nname: ")), "newName", "yours"))
	if err == nil || !strings.Contains(err.Error(), "g.md has changed") {
		t.Errorf("the rename gives %v", err)
	}
}

func TestEachFolderOfTheEditorIsChecked(t *testing.T) {
	e := start(t, "{}", map[string]string{"one/" + flowFile: oneNode("f", "agent: nobody"), "two/.pi/agents": "a file"})
	folders := []object{{"uri": e.uri("one"), "name": "one"}, {"uri": e.uri("two"), "name": "two"}}
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folders}})
	e.expect("one/"+flowFile, "unknown-agent")
	if got := e.diagnosticsOf("two/.pi"); len(got) != 1 || !strings.Contains(fmt.Sprint(got[0].Message), "cannot list") {
		t.Errorf("the diagnostics are %v", got)
	}
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": folders}})
	e.expect("one/"+flowFile, "")
}
