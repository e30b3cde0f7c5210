package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

func processes() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer func() { _ = proc.Close() }()
	names, _ := proc.Readdirnames(-1)
	var pids []int
	for _, name := range names {
		if name[0] > '9' {
			continue
		}
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

// startTime tells a process from any other that had its id. It is empty for one that has ended.
func startTime(pid int) string {
	const stateField, startField = 0, 19 // counted from after the name, which may hold anything
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField || fields[stateField] == "Z" {
		return ""
	}
	return fields[startField] + "-" + bootID()
}

// environment returns the entries that a process started with, or nil for another user's.
func environment(pid int) []byte {
	entries, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return entries
}
