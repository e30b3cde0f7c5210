//go:build linux || darwin

package process

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// TestReports writes outputs of many kinds and sizes in pieces, so that keys and characters lie across every kind of cut.
func TestReports(t *testing.T) {
	const key = "sk-0123456789abcdef"
	redact := strings.NewReplacer(key, "[redacted]").Replace
	kinds := [][]string{{key}, {key, "x"}, {"é", "😀"}, {"a\xff"}, {"some words ", "\n", key}, {"\n"}}
	random := rand.New(rand.NewPCG(1, 2))
	for _, parts := range kinds {
		for _, size := range []int{0, 3000, ReportLimit, ReportLimit + 1, 20_000, 600_000} {
			var printed strings.Builder
			for printed.Len() < size {
				printed.WriteString(parts[random.IntN(len(parts))])
			}
			report, stored := spooled(t, printed.String(), redact, 1+random.IntN(9000))
			whole := redact(printed.String())
			valid := strings.ToValidUTF8(whole, "\uFFFD")
			head, rest, cut := strings.Cut(report, "\n[Cut here")
			_, tail, _ := strings.Cut(rest, " bytes.]\n")
			switch {
			case len(report) > ReportLimit || !utf8.ValidString(report):
				t.Errorf("%q, %d: the report has %d bytes, or is not text", parts, size, len(report))
			case len(valid) <= ReportLimit && report != valid:
				t.Errorf("%q, %d: a report that fits is not the output", parts, size)
			case len(valid) > ReportLimit && (!cut || stored != whole):
				t.Errorf("%q, %d: the cut is not marked, or the file is not the output", parts, size)
			case cut && (!strings.HasPrefix(valid, head) || !strings.HasSuffix(valid, tail) || min(len(head), len(tail)) < 1900):
				t.Errorf("%q, %d: an end is missing: %q", parts, size, report)
			}
		}
	}
}

func spooled(t *testing.T, printed string, redact func(string) string, piece int) (report, stored string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	output := &spool{file: file, redact: redact}
	for part := range slices.Chunk([]byte(printed), piece) {
		_, _ = output.Write(part)
	}
	report, err = output.report(func(whole io.ReadSeeker) (string, error) {
		data, err := io.ReadAll(whole)
		stored = string(data)
		return "/values/whole.txt", err
	})
	if err != nil {
		t.Fatal(err)
	}
	return report, stored
}
