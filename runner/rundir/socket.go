package rundir

import (
	"encoding/json"
	"os"

	"github.com/combo-flows/combo/faults/source"
)

const socketFile = "socket.json"

// Socket says where a live run takes watchers, or else why it takes none. The
// socket is not in the run directory, whose path may be too long for one.
type Socket struct {
	Path  string `json:"path,omitempty"`
	Error string `json:"error,omitempty"`
}

// Socket returns what the last life noted. It is zero when there is no note, or not yet a whole one.
func (d *Dir) Socket() (socket Socket) {
	if data, err := os.ReadFile(d.join(socketFile)); err != nil || json.Unmarshal(data, &socket) != nil {
		return Socket{}
	}
	return socket
}

// NoteSocket replaces the note. It is not synced, since no socket outlives the machine.
func (w *Writer) NoteSocket(socket Socket) error {
	data, err := source.JSON(socket, "")
	if err != nil {
		return err
	}
	return os.WriteFile(w.join(socketFile), data, 0o600)
}

// ForgetSocket removes the note.
func (w *Writer) ForgetSocket() { _ = os.Remove(w.join(socketFile)) }
