//go:build unix

package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/gittest"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

// bench is a folder with the tools that work in it.
type bench struct {
	gittest.Repo
	box    *Box
	skills []catalog.Skill
	talk   *talk
}

func newBench(t testing.TB) bench {
	return bench{Repo: gittest.Repo{T: t, Dir: t.TempDir()}, box: &Box{}, talk: newTalk()}
}

// talk is a [conversation] in memory.
type talk struct {
	messages []agent.Message
	state    map[string]string
}

func newTalk() *talk { return &talk{state: map[string]string{}} }

func (k *talk) Messages() []agent.Message  { return k.messages }
func (k *talk) State(key string) string    { return k.state[key] }
func (k *talk) Remember(key, value string) { k.state[key] = value }

// reply makes the calls of one reply, in a turn of its own, and returns what came of the last.
func (b bench) reply(calls ...agent.Call) (output string, err error) {
	kept := b.talk
	if kept == nil {
		kept = newTalk()
	}
	kept.messages = append(kept.messages, agent.Message{Role: agent.AssistantRole, Calls: calls})
	turn := b.box.treeOf(&agent.Work{Agent: &catalog.Agent{Skills: b.skills}, Turn: agent.Turn{Dir: b.Dir, Visit: "v"}}, kept)
	for _, call := range calls {
		output, err = turn.tools([]string{call.Tool})[0].Run(b.T.Context(), json.RawMessage(call.Arguments))
		kept.messages = append(kept.messages, call.Return(output, err))
	}
	return output, err
}

// call returns what the model would get.
func (b bench) call(tool, arguments string) string {
	out, err := b.reply(agent.Call{Tool: tool, Arguments: arguments})
	if err != nil {
		return "error: " + err.Error()
	}
	return out
}

func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			b := newBench(t)
			text, _ := os.ReadFile(path)
			archive := txtar.Parse([]byte(strings.ReplaceAll(string(text), "$TOP", b.Dir)))
			b.extract(archive)
			b.box = &Box{RunDirs: []string{b.Path("tree/logs")}, Readable: []string{b.Path("tree/logs/values")}}
			b.box.Rules = func() []string { return []string{"ci/test.sh", "ci/linked.sh", b.Path("by-path.md")} }
			b.skills = []catalog.Skill{{File: source.NewFile(b.Path("skill/SKILL.md"), "as it was checked")}}
			b.Dir = b.Path("tree")
			for _, step := range strings.Split("\n"+string(archive.Comment), "\n> ")[1:] {
				call, want, _ := strings.Cut(strings.TrimSpace(step), "\n")
				tool, arguments, _ := strings.Cut(call, " ")
				got := strings.TrimSpace(b.call(tool, arguments))
				part, refused := strings.CutPrefix(want, "error: ")
				if got != want && (!refused || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
					t.Errorf("%s\ngot:  %s\nwant: %s", call, got, want)
				}
			}
		})
	}
}

func (b bench) extract(archive *txtar.Archive) {
	for _, file := range archive.Files {
		b.Write(file.Name, string(file.Data))
		if target, ok := strings.CutPrefix(string(file.Data), "-> "); ok {
			b.Remove(file.Name)
			b.Symlink(file.Name, strings.TrimSpace(target))
		} else if string(file.Data) == "|\n" {
			b.Remove(file.Name)
			if err := syscall.Mkfifo(b.Path(file.Name), 0o600); err != nil {
				b.T.Fatal(err)
			}
		}
	}
}

func TestTheCatalogAndTheBuildersListTheSameTools(t *testing.T) {
	var listed []string
	for _, tool := range catalog.Tools() {
		// The pool makes the one that delegates, and a swarm the one that posts.
		if tool.Name != agent.SubagentToolName && tool.Name != "board" {
			listed = append(listed, tool.Name)
		}
	}
	slices.Sort(listed)
	if diff := cmp.Diff(listed, slices.Sorted(maps.Keys(builders))); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyListedToolsAreMade(t *testing.T) {
	var got []string
	holder := &catalog.Agent{Tools: strings.Fields("ls subagent edit read grep find write bash")}
	for _, tool := range new(Box).For(&agent.Work{Agent: holder}) {
		got = append(got, fmt.Sprint(tool.Name, " ", tool.ReadOnly && json.Valid(tool.Schema), " ", json.Valid(tool.Schema)))
	}
	want := "ls true true,edit false true,read true true,grep true true,find true true,write false true,bash false true"
	if strings.Join(got, ",") != want {
		t.Errorf("got %v", got)
	}
}

func TestABlankedKeyIsNotWrittenOverTheRealOne(t *testing.T) {
	b := newBench(t)
	b.box.Redact = strings.NewReplacer("sk-made-up", "[redacted]").Replace
	b.Write("config", "key: sk-made-up\n")
	b.Write("notes", "old\n")
	for _, path := range []string{"config", "notes"} {
		b.call("read", `{"path":"`+path+`"}`)
		b.call("write", `{"path":"`+path+`","content":"key: [redacted]\nport: 1\n"}`)
	}
	if got := b.Read("config") + b.Read("notes"); got != "key: sk-made-up\nkey: [redacted]\nport: 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestFilesKeepTheirForm(t *testing.T) {
	const edit, write = `{"path":"f","edits":[{"oldText":"a\nb","newText":"x\ny\nz"}]}`, `{"path":"f","content":"x\ny\n"}`
	for name, c := range map[string]struct{ saved, read, edited, written string }{
		"LF":         {"a\nb\nc", "a\nb\nc", "x\ny\nz\nc", "x\ny\n"},
		"CRLF":       {"a\r\nb\r\n", "a\nb\n", "x\r\ny\r\nz\r\n", "x\r\ny\r\n"},
		"mixed":      {"0\n1\na\r\nb\n", "0\n1\na\nb\n", "0\n1\nx\r\ny\r\nz\n", "x\ny\n"},
		"BOM":        {"\uFEFFa\nb", "a\nb", "\uFEFFx\ny\nz", "\uFEFFx\ny\n"},
		"BOM, Latin": {"\uFEFFa\nb\n\xe9", "a\nb\n\uFFFD", "\uFEFFx\ny\nz\n\xe9", "\uFEFFx\ny\n"},
		"Latin-1":    {"\xe9\na\nb", "\uFFFD\na\nb", "\xe9\nx\ny\nz", "x\ny\n"},
		"UTF-16":     {"\xff\xfea\x00\n\x00b\x00", "a\nb", "\xff\xfex\x00\n\x00y\x00\n\x00z\x00", "\xff\xfex\x00\n\x00y\x00\n\x00"},
		"executable": {"#!\na\nb", "#!\na\nb", "+x #!\nx\ny\nz", "+x x\ny\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.Write("f", c.saved)
			b.Write(unshared.DraftOf("f"), "left by a kill")
			if got := b.call("read", `{"path":"f"}`); got != c.read {
				t.Errorf("read %q", got)
			}
			if got := b.call("grep", `{"pattern":"^a$|left"}`); !regexp.MustCompile(`^f:\d:a\n$`).MatchString(got) {
				t.Errorf("found %q", got)
			}
			for _, step := range [][3]string{{"edit", edit, c.edited}, {"write", write, c.written}} {
				out := b.call(step[0], step[1])
				if diff := cmp.Diff(map[string]string{"f": step[2]}, b.Files()); diff != "" {
					t.Errorf("%s: %s\n%s", step[0], out, diff)
				}
			}
		})
	}
}

func TestNotesLeadThroughAWholeFile(t *testing.T) {
	b := newBench(t)
	whole := strings.Repeat("line\n", 4500) + strings.Repeat("é€", 45_000) + "\nlast"
	b.Write("f", whole)
	note := regexp.MustCompile(`(\n\[Cut inside|\[Lines).*offset=(\d+)(?:, column=(\d+))?\.\]$`)
	got, arguments := "", `{"path":"f"}`
	for range 20 {
		out := b.call("read", arguments)
		next := note.FindStringSubmatch(out)
		if len(out) > outputLimit+100 {
			t.Fatalf("%d bytes at once", len(out))
		}
		got += note.ReplaceAllString(out, "")
		if next == nil {
			break
		}
		arguments = fmt.Sprintf(`{"path":"f","offset":%s,"column":%s}`, next[2], max(next[3], "1"))
	}
	if got != whole {
		t.Errorf("read %d bytes of %d", len(got), len(whole))
	}
	if out := b.call("write", `{"path":"f","content":"x"}`); b.Read("f") != "x" {
		t.Errorf("after all its pages: %s", out)
	}
}

func TestAwkwardFiles(t *testing.T) {
	b := newBench(t)
	b.Write("binary", "needle\x00")
	b.Write("latin", "\xe9")
	b.Write("minified", strings.Repeat("x", 100_000)+"needle"+strings.Repeat("x", 100_000))
	b.Write("huge", strings.Repeat("text\n", 60_000))
	if err := os.Truncate(b.Path("huge"), 10<<30); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"read", `{"path":"binary"}`, "binary file"},
		{"read", `{"path":"huge"}`, "Go on with offset=2001"},
		{"edit", `{"path":"huge","edits":[{"oldText":"a","newText":"b"}]}`, "larger than 64 MB"},
		{"write", `{"path":"binary","content":"x"}`, "binary file"},
		{"read", `{"path":"latin"}`, "\ufffd"},
		{"write", `{"path":"latin","content":"\ufffd!"}`, "not UTF-8"},
		{"grep", `{"pattern":"needle"}`, "xneedlex"},
		{"grep", `{"pattern":"needle"}`, "of 200006]\n[Not searched: huge: it is larger than 64 MB.]"},
		{"bash", `{"command":"yes | head -c 1000000"}`, "[The first 970000 bytes are cut.]"},
	} {
		if got := b.call(c[0], c[1]); !strings.Contains(got, c[2]) || len(got) > outputLimit {
			t.Errorf("%s %s: got %.600s", c[0], c[1], got)
		}
	}
}

func TestEditsTogetherAreAllKept(t *testing.T) {
	b := newBench(t)
	b.Write("f", "abcdefgh")
	var editors sync.WaitGroup
	for _, letter := range "abcdefgh" {
		b.box = &Box{}
		b.talk = newTalk() // as of runs that share a server
		b := b
		editors.Go(func() { b.call("edit", fmt.Sprintf(`{"path":"f","edits":[{"oldText":"%c","newText":"-"}]}`, letter)) })
	}
	editors.Wait()
	if got := b.Read("f"); got != "--------" {
		t.Errorf("got %q", got)
	}
}
