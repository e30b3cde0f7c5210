package engine

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/combo-flows/combo/faults/source"
)

// Serve runs the one script that arrives on in, and is all that its process
// does: it limits the process's memory, and ends the process when in closes, so
// that no script outlives its parent.
func Serve(in io.Reader, out io.Writer) error {
	orders := make(chan []byte)
	go func() {
		for lines := bufio.NewReader(in); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				os.Exit(0)
			}
			orders <- line
		}
	}()
	var first Order
	if json.Unmarshal(<-orders, &first) != nil || first.Start == nil {
		return errors.New("the script engine is started by combo itself")
	}
	memory, messages := limitMemory(first.Start.Memory), bufio.NewWriter(out)
	m := newMachine(first.Start, source.JSONEncoder(messages, ""))
	for step := m.start; ; {
		memory.during(func() { m.turn(step) })
		if err := messages.Flush(); err != nil {
			return err
		}
		line := <-orders
		step = func() error { return m.settle(line) }
	}
}
