package lsp

import (
	"context"
	"errors"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
)

type stage int

const (
	unborn stage = iota
	serving
	shutDown
)

// server is one session.
type server struct {
	options   Options
	conn      jsonrpc2.Conn
	publisher *publisher
	// lifetime is for work that outlasts the message that started it.
	lifetime context.Context
	exited   chan error
	// can is set by `initialize`, before anything else runs.
	can abilities
	// previewed holds the URI of each flow whose preview the client has asked for.
	previewed sync.Map

	// stage and snapshot belong to the messages that are handled in order.
	stage    stage
	snapshot *ide.Snapshot
}

// message handles one request or notification, against the snapshot that it found.
type message struct {
	protocol.UnimplementedServer
	server *server
	mapper
	// params is the message as it was sent. Only a notification may read it.
	params jsonrpc2.RawMessage
}

// settings is what a client may send, at the top or under "combo".
type settings struct {
	Scripts        *bool     `json:"scripts"`
	PreviewCommand string    `json:"previewCommand"`
	ActsOnRuns     bool      `json:"actsOnRuns"`
	Combo          *settings `json:"combo"`
}

// readSettings takes anything that is not an object, such as Lua's empty table, for no setting.
func readSettings(raw protocol.LSPAny) (settings, error) {
	var read settings
	if raw.Kind() != '{' {
		return read, nil
	}
	if err := protocol.Unmarshal(raw, &read); err != nil {
		return settings{}, errors.New("the settings are ignored: `scripts` takes true or false")
	}
	if read.Combo != nil {
		return *read.Combo, nil
	}
	return read, nil
}

func (read settings) over(old ide.Settings) ide.Settings {
	if read.Scripts != nil {
		old.Scripts = *read.Scripts
	}
	return old
}

func (m *message) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s := m.server
	read, err := readSettings(params.InitializationOptions)
	if err != nil {
		s.options.Log.Print(err)
	}
	s.stage, s.can = serving, abilitiesOf(params.Capabilities)
	s.can.previewCommand = read.PreviewCommand
	s.can.actsOnRuns = read.ActsOnRuns
	chosen := read.over(m.snapshot.Settings)
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		chosen.Folders = pathsOf(folders)
	} else if root := params.RootURI; root != nil { //nolint:staticcheck // some clients send nothing else
		chosen.Folders = pathsOf([]protocol.WorkspaceFolder{{URI: *root}})
	}
	s.snapshot = m.snapshot.WithSettings(chosen)
	return &protocol.InitializeResult{
		Capabilities: capabilities(s.can),
		ServerInfo:   protocol.ServerInfo{Name: "combo-ls", Version: protocol.NewOptional(s.options.Version)},
	}, nil
}

func (m *message) Initialized(context.Context, *protocol.InitializedParams) error {
	if m.server.can.watch {
		watchers := protocol.LSPAny(`{"watchers":[{"globPattern":"**/*.{md,yaml,yml,sh}"},` +
			`{"globPattern":"**/.pi/{flows,agents,skills,checks}/**"},{"globPattern":"**/.agents/skills/**"}]}`)
		m.server.ask(protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{Registrations: []protocol.Registration{
			{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: watchers},
		}})
	}
	m.server.advance(m.snapshot, "")
	return nil
}

func (m *message) DidChangeConfiguration(_ context.Context, params *protocol.DidChangeConfigurationParams) error {
	read, err := readSettings(params.Settings)
	m.server.advance(m.snapshot.WithSettings(read.over(m.snapshot.Settings)), "")
	return err
}

func (m *message) Shutdown(context.Context) error {
	m.server.stage = shutDown
	return nil
}

func (m *message) Exit(context.Context) error {
	var err error
	if m.server.stage != shutDown {
		err = errors.New("told to exit before being shut down")
	}
	select {
	case m.server.exited <- err:
	default:
	}
	return nil
}
