package ide

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/faults/source"
)

// tab is a buffer, and whether it has unsaved changes. Only one that has wins over the disk. Any other is
// a mere copy of its file, which an editor may keep long after a checkout or an undo has changed or removed that.
//
// LSP does not say which buffers have unsaved changes. So unless the editor says it, a buffer
// has none while its text is the one that it had when it was last saved, or last the same as its file.
type tab struct {
	*Buffer
	// saved is that text. It is nil for a buffer that has never been on the disk.
	saved *string
	// modified is set while the editor says that there are unsaved changes, whatever the text.
	modified bool
}

func (t tab) isUnsaved() bool { return t.modified || t.saved == nil || *t.saved != t.Text }

// With returns the snapshot after a buffer is opened or edited. Its file's path must be absolute.
func (s *Snapshot) With(b *Buffer) *Snapshot {
	t := s.tabs[b.File.Path]
	t.Buffer = b
	next := s.Refreshed()
	if next.isOnDisk(b) {
		t.saved = &b.Text
	}
	next.put(t)
	return next
}

// WithModified returns the snapshot after the editor has said whether a buffer has unsaved changes, as by saving it.
func (s *Snapshot) WithModified(path string, modified bool) *Snapshot {
	next := s.Refreshed()
	t := s.tabOf(path)
	if t.Buffer == nil {
		return next
	}
	t.modified = modified
	if !modified {
		t.saved = &t.Text
	}
	next.put(t)
	return next
}

// Outdated reports whether a file's buffer has no unsaved changes, and the file has since changed or gone.
func (s *Snapshot) Outdated(path string) bool {
	t := s.tabOf(path)
	return t.Buffer != nil && !t.isUnsaved() && !s.isOnDisk(t.Buffer)
}

// Showing returns a snapshot in which a file's buffer counts even if it is outdated, to answer about the text that the user sees.
func (s *Snapshot) Showing(path string) *Snapshot {
	if s.Outdated(path) {
		return s.WithModified(path, true)
	}
	return s
}

// unsavedBuffer returns the buffer that wins over a file, or nil.
func (s *Snapshot) unsavedBuffer(path string) *Buffer {
	if t := s.tabOf(path); t.Buffer != nil && t.isUnsaved() {
		return t.Buffer
	}
	return nil
}

// diskText is the file of an open buffer, and the stamp that it is good for.
type diskText struct {
	stamp stamp
	text  string
}

// isOnDisk reports whether a buffer has the text of its file. It reads the file only when that has changed.
func (s *Snapshot) isOnDisk(b *Buffer) bool {
	path := b.File.Path
	now := stamp{statResult: s.stat(path)}
	if now.info == nil {
		return false
	}
	known, _ := s.diskTexts.Load(path)
	disk, found := known.(diskText)
	if !found || !disk.stamp.holds(content, now) {
		disk = diskText{now, asEdited(readDisk(path).Text)}
		s.noteRead(now, statNow(path).err)
		s.diskTexts.Store(path, disk)
	}
	return asEdited(b.Text) == disk.text
}

func readDisk(path string) *source.File {
	dir := filepath.Dir(path)
	return catalog.Folder{FS: os.DirFS(dir), Path: dir}.Entry(filepath.Base(path)).File()
}

// asEdited leaves out what editors change merely by opening a file: its byte order mark, its line ends, and its last newline.
func asEdited(text string) string {
	text = strings.TrimPrefix(text, ByteOrderMark)
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return strings.TrimSuffix(text, "\n")
}
