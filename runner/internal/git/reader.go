package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// settling is how long after a file's last change its times are trusted to show the next.
// It is the coarsest clock of any file system.
const settling = 2 * time.Second

// reader turns the files of a working tree into versions, and keeps their blobs in its
// tree's objects. It runs git only for content that it has not seen at that path.
type reader struct {
	tree
	seen map[string]reading
}

// reading is a file as the reader last found it.
type reading struct {
	version
	// bytes is the id of the content on disk.
	bytes string
	// signature is as in [tree.signatures]. It is not trusted while the file is too new for its times to show a change.
	signature string
	trusted   bool
}

func newReader(t tree) *reader { return &reader{tree: t, seen: map[string]reading{}} }

// read returns what the disk holds at each path of earlier. An earlier version gives
// what the disk cannot: the mode where it has no execute bit, and the commit of a
// submodule that is not checked out. s may be nil when no path is a submodule's.
func (r *reader) read(ctx context.Context, earlier map[string]version, s *survey) (now map[string]version, err error) {
	// A file may be saved between our look and git's, and an editor's or a build's temporary one may go.
	for range mostTries {
		now, err = r.readOnce(ctx, earlier, s)
		_, refused := errors.AsType[*refusal](err)
		if !refused && !errors.Is(err, errSaved) {
			break
		}
	}
	if errors.Is(err, errSaved) {
		return now, nil // One that never stops changing, such as a log, is taken as git last read it.
	}
	return now, err
}

func (r *reader) readOnce(ctx context.Context, earlier map[string]version, s *survey) (now map[string]version, err error) {
	now = make(map[string]version, len(earlier))
	unseen := map[string]reading{}
	for name, was := range earlier {
		info := r.lstat(name)
		switch {
		case info == nil:
			now[name] = version{}
		case info.IsDir():
			now[name] = folderVersion(name, was, s)
		case info.Mode().Type() == fs.ModeSymlink:
			now[name], err = r.readLink(ctx, name)
		case info.Mode().IsRegular():
			found := r.readFile(name, info, was)
			now[name] = found.version
			if found.ID == "" && found.Stamp == "" {
				unseen[name] = found
			}
		default:
			now[name] = version{} // git has no mode for a FIFO or a device.
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.keep(ctx, unseen); err != nil {
		return nil, err
	}
	for name := range unseen {
		now[name] = r.seen[name].version
		if r.signature(name) != r.seen[name].signature {
			delete(r.seen, name)
			err = errSaved
		}
	}
	return now, err
}

// folderVersion returns the commit of the submodule at a folder. Any other folder is no file.
func folderVersion(name string, was version, s *survey) version {
	if s != nil && s.repos[name].submodule && s.repos[name].head != "" {
		return version{Mode: gitlinkMode, ID: s.repos[name].head}
	}
	if was.Mode == gitlinkMode {
		return was
	}
	return version{}
}

func (r *reader) readLink(ctx context.Context, name string) (version, error) {
	target, err := os.Readlink(r.path(name))
	if err != nil {
		return version{}, nil //nolint:nilerr // It has just been removed.
	}
	target = filepath.ToSlash(target)
	link := version{Mode: symlinkMode, ID: r.repo.objectID("blob", []byte(target))}
	if r.seen[name].version == link {
		return link, nil
	}
	if _, err := r.writeBlob(ctx, target); err != nil {
		return version{}, err
	}
	r.seen[name] = reading{version: link}
	return link, nil
}

// readFile returns a regular file. It has no ID when its content has yet to be kept.
func (r *reader) readFile(name string, info fs.FileInfo, was version) reading {
	changed, signature := changedAt(r.path(name)), r.signature(name)
	last := r.seen[name]
	if last.trusted && last.signature == signature {
		return last
	}
	found := reading{version: version{Mode: r.modeOf(info, was)}, signature: signature, trusted: time.Since(changed) > settling}
	if info.Mode().Perm()&0o004 == 0 {
		found.Perm = info.Mode().Perm()
	}
	var err error
	if found.bytes, err = r.rawID(name, info); err != nil {
		return reading{version: r.stamped(info, was)} // This user may not read it.
	}
	if found.bytes == last.bytes {
		found.ID, found.Raw = last.ID, last.Raw
		r.seen[name] = found
	}
	return found
}

// stamped returns the version of a regular file whose content is not kept.
func (r *reader) stamped(info fs.FileInfo, was version) version {
	return version{Mode: r.modeOf(info, was), Stamp: stampOf(info)}
}

func stampOf(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }

func (r *reader) modeOf(info fs.FileInfo, was version) string {
	switch {
	case !r.repo.trustsModes() && was.isFile():
		return was.Mode
	case r.repo.trustsModes() && executable(info):
		return executableMode
	}
	return fileMode
}

// keep writes the blobs of files that were found with new content.
func (r *reader) keep(ctx context.Context, unseen map[string]reading) error {
	names := slices.Sorted(maps.Keys(unseen))
	ids, err := r.hashFiles(ctx, names)
	if err != nil {
		return err
	}
	var converted, filtered, filteredIDs []string
	for i, name := range names {
		found := unseen[name]
		found.ID = ids[i]
		switch {
		case found.ID == found.bytes:
			found.Raw = found.ID
		case r.hasOtherLineEnds(name, found.ID):
			converted = append(converted, name)
		default:
			filtered = append(filtered, name)
			filteredIDs = append(filteredIDs, found.ID)
		}
		unseen[name] = found
	}
	// `git lfs prune` removes the content of a pointer that no commit has.
	err = r.eachBlob(ctx, filteredIDs, func(i int, content io.Reader) error {
		const pointer = "version https://git-lfs"
		start, err := io.ReadAll(io.LimitReader(content, int64(len(pointer))))
		if string(start) == pointer {
			converted = append(converted, filtered[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := r.keepBytes(ctx, converted, unseen); err != nil {
		return err
	}
	maps.Copy(r.seen, unseen)
	return nil
}

// hasOtherLineEnds reports whether a file differs from a blob only by having CRLF. Any other
// difference is a filter's, such as one that encrypts, and the bytes on disk are then not kept.
func (r *reader) hasOtherLineEnds(name, id string) bool {
	const largestText = 64 << 20
	if info := r.lstat(name); info == nil || info.Size() > largestText {
		return false
	}
	content, err := os.ReadFile(r.path(name))
	return err == nil && r.repo.objectID("blob", bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) == id
}

// keepBytes keeps the bytes on disk of files that git converts.
func (r *reader) keepBytes(ctx context.Context, names []string, found map[string]reading) error {
	ids, err := r.hashFiles(ctx, names, "--no-filters")
	if err != nil {
		return err
	}
	inIndex := make([]string, len(names))
	for i, name := range names {
		file := found[name]
		file.Raw = ids[i]
		found[name] = file
		inIndex[i] = ":0:" + strings.ReplaceAll(name, "\n", "")
	}
	// `git add` leaves the line ends of a file that was committed with CRLF, which `git hash-object` does not know.
	return r.inRepo().eachBlob(ctx, inIndex, func(i int, content io.Reader) error {
		staged, err := io.ReadAll(content)
		if file := found[names[i]]; bytes.Contains(staged, []byte("\r\n")) {
			file.ID = file.Raw
			found[names[i]] = file
		}
		return err
	})
}
