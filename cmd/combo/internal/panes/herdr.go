package panes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
)

// herdr is driven through its socket: a connection carries one request and its answer, each a line of JSON.
type herdr struct {
	socket, own string
	// workspace and tab are where the run's pane was at the last call of window.
	workspace, tab string
}

// object is the parameters of a request, or a part of them.
type object = map[string]any

func findHerdr() (*herdr, bool) {
	h := &herdr{socket: os.Getenv("HERDR_SOCKET_PATH"), own: os.Getenv("HERDR_PANE_ID")}
	return h, os.Getenv("HERDR_ENV") == "1" && h.socket != "" && h.own != ""
}

func (*herdr) name() string { return "herdr" }

func (h *herdr) window(ctx context.Context) (window, error) {
	var result struct {
		Layout struct {
			Workspace string `json:"workspace_id"`
			Tab       string `json:"tab_id"`
			Zoomed    bool
			Panes     []struct {
				ID   string `json:"pane_id"`
				Rect struct{ Width, Height int }
			}
		}
	}
	if err := h.call(ctx, "pane.layout", object{"pane_id": h.own}, &result); err != nil {
		return window{}, err
	}
	h.workspace = result.Layout.Workspace
	h.tab = result.Layout.Tab
	w := window{own: h.own, sizes: map[string]size{}, zoomed: result.Layout.Zoomed}
	for _, p := range result.Layout.Panes {
		w.sizes[p.ID] = size{p.Rect.Width, p.Rect.Height}
	}
	return w, nil
}

// open starts the program in a tab of its own, and moves its pane over. pane.split can only start a shell, which
// would have to be typed at, may be slow to start, and would stay for ever if the run were killed in between.
func (h *herdr) open(ctx context.Context, at split, command []string) (string, error) {
	var applied struct {
		Layout struct {
			Root struct {
				ID string `json:"pane_id"`
			}
		}
	}
	tab := object{"workspace_id": h.workspace, "focus": false, "root": object{"type": "pane", "command": command}}
	if err := h.call(ctx, "layout.apply", tab, &applied); err != nil {
		return "", err
	}
	// It keeps its id, since it stays in its workspace.
	id := applied.Layout.Root.ID
	var moved struct {
		Move struct {
			Changed bool
			Reason  string
		} `json:"move_result"`
	}
	destination := object{"type": "tab", "tab_id": h.tab, "target_pane_id": at.of, "split": at.towards}
	err := h.call(ctx, "pane.move", object{"pane_id": id, "destination": destination, "focus": false}, &moved)
	if err == nil && !moved.Move.Changed {
		err = fmt.Errorf("pane.move: %s", moved.Move.Reason)
	}
	if err != nil {
		_ = h.close(ctx, id) // Otherwise it closes when its program ends.
		return "", err
	}
	return id, nil
}

func (h *herdr) rename(ctx context.Context, id, title string) error {
	return h.call(ctx, "pane.rename", object{"pane_id": id, "label": title}, nil)
}

func (h *herdr) close(ctx context.Context, id string) error {
	return h.call(ctx, "pane.close", object{"pane_id": id}, nil)
}

// call decodes the answer's result into result, unless that is nil.
func (h *herdr) call(ctx context.Context, method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", h.socket)
	if err != nil {
		return err
	}
	// This both cuts a wait short, and closes the connection on return.
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_ = json.NewEncoder(conn).Encode(object{"id": "combo", "method": method, "params": params}) // If that fails, so does the read.
	answer := struct {
		Result any
		Error  *struct{ Message string }
	}{Result: result}
	err = json.NewDecoder(conn).Decode(&answer)
	switch {
	case errors.Is(err, net.ErrClosed):
		return errSilent
	case err != nil:
		return fmt.Errorf("%s: %w", method, err)
	case answer.Error != nil:
		return fmt.Errorf("%s: %s", method, answer.Error.Message)
	}
	return nil
}
