package process

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func processes() []int {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	pids := make([]int, len(infos))
	for i := range infos {
		pids[i] = int(infos[i].Proc.P_pid)
	}
	return pids
}

// startTime tells a process from any other that had its id. It is empty for one that has ended.
func startTime(pid int) string {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return ""
	}
	return fmt.Sprintf("%d.%d", info.Proc.P_starttime.Sec, info.Proc.P_starttime.Usec)
}

// environment returns the arguments and entries that a process started with, or nil for another user's.
func environment(pid int) []byte {
	entries, _ := unix.SysctlRaw("kern.procargs2", pid)
	return entries
}
