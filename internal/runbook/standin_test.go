package runbook_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// world stands in for Nova and Ceph. The client's columns are those of openstack 6.0, and testdata
// holds what Ceph 16 printed for `golden/ceph/lab small`: hci-N has osd.N and a monitor.
type world struct {
	hosts  map[string]*service
	guests []*server
	noout  map[string]bool
	halted map[string]bool // by Ceph's name
	// pgs, if set, is the state of every PG, and health the cluster's.
	pgs, health string
	dead        string          // a host whose OSD has long been down and out
	busy        string          // the command that Ceph answers with EBUSY
	refused     map[string]bool // guests whose moves Nova accepts and then rolls back
	showNodes   bool            // as newer clients do in the column Host
	slowness    int             // the looks that a move takes

	changes []string // each call that changed something
	faults  []string // each rule that the script broke
	mostOut int      // hosts that the script had disabled at once
	mostFly int      // moves at once
}

type service struct {
	disabled, down, forced bool
	reason                 string
}

type server struct {
	id, name, host, status string
	to, kind, record, task string
	looks                  int
}

func (w *world) fault(format string, args ...any) {
	w.faults = append(w.faults, fmt.Sprintf(format, args...))
}

func (w *world) guest(ref string) *server {
	if i := slices.IndexFunc(w.guests, func(s *server) bool { return s.id == ref || s.name == ref }); i >= 0 {
		return w.guests[i]
	}
	return nil
}

func (w *world) call(args []string) (output string, status int) {
	switch args[0] {
	case "ceph":
		return w.ceph(args[1:])
	case "patch":
		return w.patch(args[1], args[2:])
	}
	return w.openstack(args[3:])
}

func option(args []string, name string) string {
	for i, arg := range args {
		if value, found := strings.CutPrefix(arg, name+"="); found {
			return value
		} else if arg == name {
			return args[i+1]
		}
	}
	return ""
}

func csvRow(cells ...string) string {
	for i, cell := range cells {
		if cell != "True" && cell != "False" {
			cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	return strings.Join(cells, ",") + "\n"
}

func either(which bool, yes, no string) string { return map[bool]string{true: yes, false: no}[which] }

func (w *world) openstack(args []string) (output string, status int) {
	line := strings.Join(args, " ")
	switch {
	case strings.HasPrefix(line, "compute service list"):
		output = csvRow("ID", "Binary", "Host", "Zone", "Status", "State", "Updated At", "Disabled Reason", "Forced Down")
		for _, name := range slices.Sorted(maps.Keys(w.hosts)) {
			h := w.hosts[name]
			output += csvRow("1", "nova-compute", name, "nova", either(h.disabled, "disabled", "enabled"), either(h.down, "down", "up"), "", h.reason, either(h.forced, "True", "False"))
		}
		return output, 0
	case strings.HasPrefix(line, "compute service set"):
		w.setService(args[len(args)-2], args[3] == "--disable", option(args, "--disable-reason"))
		return "", 0
	case strings.HasPrefix(line, "server list"):
		return w.list(option(args, "--host"), option(args, "--marker")), 0
	case strings.HasPrefix(line, "server migration list --changes-since"):
		output = csvRow("Id", "Source Compute", "Dest Compute", "Status", "Server UUID")
		for _, s := range w.guests {
			if s.to != "" {
				output += csvRow("1", s.host, s.to, s.record, s.id)
				w.advance(s)
			}
		}
		return output, 0
	}
	s := w.guest(cmp.Or(option(args, "--server"), args[len(args)-1]))
	if s == nil {
		return "", 1
	}
	return w.act(s, args)
}

func (w *world) setService(host string, disable bool, reason string) {
	h := w.hosts[host]
	if h.disabled && !strings.HasPrefix(h.reason, "novacalc") {
		w.fault("%s is someone else's", host)
	}
	if !disable && h.down {
		w.fault("%s is enabled while down", host)
	}
	h.disabled, h.reason, w.changes = disable, reason, append(w.changes, either(disable, "disable ", "enable ")+host)
	out := 0
	for _, h := range w.hosts {
		if strings.HasPrefix(h.reason, "novacalc") {
			out++
		}
	}
	w.mostOut = max(w.mostOut, out)
}

// list gives pages of three.
func (w *world) list(host, marker string) string {
	output, rows := csvRow("ID", "Name", "Status", "Task State", "Host", "Task State", "Host"), 0
	for _, s := range w.guests[1+slices.IndexFunc(w.guests, func(s *server) bool { return s.id == marker }):] {
		if (host == "" || host == s.host) && rows < 3 {
			place := s.host + either(w.showNodes, ".lab.test", "")
			output, rows = output+csvRow(s.id, s.name, s.status, s.task, place, s.task, place), rows+1
		}
	}
	return output
}

func (w *world) act(s *server, args []string) (output string, status int) {
	switch args[1] {
	case "show":
		w.advance(s)
		return s.host + "\n" + cmp.Or(s.task, "None") + "\n" + s.status + "\n", 0
	case "migration":
		return s.record + "\n", 0
	case "resize":
		s.status, s.record, w.changes = s.kind, "confirmed", append(w.changes, "confirm "+s.name)
		return "", 0
	}
	to := option(args, "--host")
	for name, h := range w.hosts {
		if option(args, "--host") == "" && !h.disabled && !h.down { // the scheduler's choice
			to = max(to, name)
		}
	}
	if s.to != "" || to == s.host || w.hosts[s.host].down != (args[1] == "evacuate") {
		w.fault("%s cannot %s to %s", s.name, args[1], to)
		return "", 1
	}
	s.to, s.record, s.looks, s.kind, s.task = to, "running", w.slowness, "", either(args[1] == "evacuate", "rebuilding", "migrating")
	if args[2] == "--live-migration" && s.status == "SHUTOFF" || args[1] == "migrate" && args[2] != "--live-migration" && s.status != "SHUTOFF" {
		w.fault("%s is %s, and gets %q", s.name, s.status, args)
	}
	if args[1] == "migrate" && args[2] != "--live-migration" {
		s.kind = s.status // which it has again once the move is confirmed
	}
	w.changes = append(w.changes, "move "+s.name+" "+to)
	w.mostFly = max(w.mostFly, len(slices.DeleteFunc(slices.Clone(w.guests), func(s *server) bool { return s.to == "" })))
	return "", map[bool]int{true: 1}[args[1] == "evacuate"] // as client 6.0 does
}

func (w *world) advance(s *server) {
	if s.looks--; s.to == "" || s.looks >= 0 {
		return
	}
	switch {
	case w.refused[s.name] || w.hosts[s.to].down:
		s.record = "error"
	case s.kind != "":
		s.host, s.status, s.record = s.to, "VERIFY_RESIZE", "finished"
	default:
		s.host, s.record = s.to, "completed"
	}
	s.to, s.task = "", ""
}

func (w *world) pgState() string {
	return cmp.Or(w.pgs, either(len(w.halted) > 0, "active+undersized", "active+clean"))
}

func (w *world) ceph(args []string) (output string, status int) {
	switch name := strings.Join(args[:2], " "); name {
	case w.busy:
		return "", 16
	case "osd ok-to-stop", "mon ok-to-stop":
		stopped := maps.Clone(w.halted)
		for _, daemon := range args[2:] {
			stopped["hci-"+strings.TrimPrefix(daemon, "hci-")] = true
		}
		return "", map[bool]int{true: 16}[len(stopped) > 1]
	case "osd set-group", "osd unset-group":
		for _, group := range args[3:] {
			if w.noout[group] = true; args[1] == "unset-group" {
				delete(w.noout, group)
			}
			w.changes = append(w.changes, args[1]+" "+group)
		}
		return "", 0
	}
	captured, err := os.ReadFile("testdata/" + strings.Join(args[:len(args)-2], "-") + ".json")
	if err != nil {
		w.fault("%v", err)
	}
	output = strings.ReplaceAll(string(captured), `"active+clean"`, `"`+w.pgState()+`"`)
	output = regexp.MustCompile(`"status": "HEALTH_\w+"`).ReplaceAllString(output, `"status": "`+cmp.Or(w.health, "HEALTH_WARN")+`"`)
	for host := range w.halted {
		output = regexp.MustCompile(`(?s)("name": "osd\.`+host[4:]+`",.*?"status": )"up"`).ReplaceAllString(output, `$1"down"`)
	}
	if w.dead != "" {
		output = regexp.MustCompile(`(?s)("name": "osd\.`+w.dead[4:]+`",.*?"status": )"up"(,\s*"reweight": )1`).ReplaceAllString(output, `$1"down"${2}0`)
	}
	var flags []string
	for group := range w.noout {
		flags = append(flags, fmt.Sprintf("%q: [\n\"noout\"\n]", group))
	}
	return strings.Replace(output, `"crush_node_flags": {}`, "\"crush_node_flags\": {\n"+strings.Join(flags, ",\n")+"\n}", 1), 0
}

// patch is "halt" or "boot". It judges whether the hosts may stop.
func (w *world) patch(verb string, hosts []string) (output string, status int) {
	for _, host := range hosts {
		w.changes = append(w.changes, verb+" "+host)
		h, inCeph := w.hosts[host], regexp.MustCompile(`hci-\d`).FindString(host)
		if h != nil {
			h.down = verb == "halt"
		}
		if verb == "boot" {
			delete(w.halted, inCeph)
			continue
		}
		if h != nil && !h.disabled || slices.ContainsFunc(w.guests, func(s *server) bool { return s.host == host || s.to == host }) {
			w.fault("%s stops while it is enabled or has guests", host)
		}
		if inCeph != "" {
			if w.halted[inCeph] = true; !w.noout[inCeph] || len(w.halted) > 1 || w.pgs != "" && !strings.Contains(w.pgs, "clean") {
				w.fault("%s stops with the flags %v, %v down and PGs %s", host, w.noout, w.halted, w.pgState())
			}
		}
	}
	return "", 0
}
