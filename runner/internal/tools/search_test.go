//go:build unix

package tools

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/runner/gittest"
)

func pick(random *rand.Rand, count int, separator string, choices ...string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = choices[random.IntN(len(choices))]
	}
	return strings.Join(parts, separator)
}

func TestIgnoresAgreeWithGit(t *testing.T) {
	repo := gittest.New(t, nil)
	for _, folder := range []string{"", "a/", "a/a/", "a/b/", "a/b/a/", "b/", "b/a/"} {
		for _, name := range []string{"x.o", "y.c", "{x,y}", "#z", "sp ", "7"} {
			repo.Write(folder+name, "")
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		for _, file := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"} {
			repo.Write(file, pick(random, 1, "", "", "\uFEFF")+pick(random, 3, pick(random, 1, "", "\n", "\r\n"),
				"*.o", "!*.o", "/x.o", "b", "b/", "!b/", "/b/a", "b/**", "**/a/y.c", "a/**/x.o", "!y.c", "a/*", "!a/b", "{x,y}", "#z", `\#z`,
				`sp\ `, "y.c  ", "[xy].?", "[!x].[co]", "[[:digit:]]", "x.o/", "a/**/", "[", "", "*/y.c", "**/b/**/7")+"\n")
		}
		for _, tree := range []string{".", "a"} {
			b := bench{Repo: repo.At(repo.Path(tree)), box: &Box{}}
			want := strings.Split(b.Git("ls-files", "-zo", "--exclude-standard"), "\x00")
			got := strings.Split(b.call("find", `{"pattern":"*"}`), "\n")
			got = slices.DeleteFunc(got, func(path string) bool { return strings.HasSuffix(path, "/") })
			// A tree that is itself ignored is still searched, since the agent works in it.
			if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" && len(want) > 1 {
				t.Fatalf("in %s, with %q:\n%s", tree,
					[]string{repo.Read(".git/info/exclude"), repo.Read(".gitignore"), repo.Read("a/.gitignore"), repo.Read("a/b/.gitignore")}, diff)
			}
		}
	}
}

func TestNeedlesChangeNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		text := pick(random, 30, "", "a", "b", "A", "ab", "é", "É", " ", "\n", "\r\n", "\xff")
		pattern := pick(random, 1+random.IntN(4), "", "a", "ab", "B", "é", "|", "a*", "(b|A)", "(ab)+", "(?i)", "^", "$", `\s`,
			".", "(a|)", `\x{FFFD}`)
		q, err := newQuery(grepArgs{Pattern: pattern, Limit: 100})
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for i, line := range slices.Collect(strings.Lines(withLF(text))) {
			line = strings.TrimSuffix(line, "\n")
			if regexp.MustCompile(pattern).MatchString(line) {
				want = append(want, fmt.Sprintf("f:%d:%s", i+1, line))
			}
		}
		if diff := cmp.Diff(want, (&searcher{query: q}).search("f", []byte(text))); diff != "" {
			t.Fatalf("%q in %q:\n%s", pattern, text, diff)
		}
	}
}

// BenchmarkAgainstGit reports, as x-git, how many times git's time a tool takes
// over a repository of Go's own source. Each search has to read the whole tree.
func BenchmarkAgainstGit(b *testing.B) {
	repo := gittest.GoSource(b)
	for _, c := range []struct{ name, tool, arguments, git string }{
		{"grep-literal", "grep", `{"pattern":"ErrShortBuffer"}`, "grep -n ErrShortBuffer"},
		{"grep-ignore-case", "grep", `{"pattern":"errshortbuffer","ignoreCase":true}`, "grep -ni errshortbuffer"},
		{"grep-regexp", "grep", `{"pattern":"func.*Short(Buffer|Write)"}`, "grep -nE func.*Short(Buffer|Write)"},
		{"find", "find", `{"pattern":"*pipe*.go"}`, "ls-files -co --exclude-standard"},
	} {
		b.Run(c.name, func(b *testing.B) {
			tools := bench{Repo: repo, box: &Box{}}
			var ours, gits time.Duration
			for b.Loop() {
				start := time.Now()
				if out := tools.call(c.tool, c.arguments); strings.Contains(out, "[Cut") || !strings.Contains(out, ".go") {
					b.Fatal(out)
				}
				middle := time.Now()
				repo.Git(strings.Fields(c.git)...)
				ours += middle.Sub(start)
				gits += time.Since(middle)
			}
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(ours)/float64(gits), "x-git")
		})
	}
}
