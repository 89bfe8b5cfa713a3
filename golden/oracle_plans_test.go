//go:build oracle

package golden

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/novacalc/novacalc/cmd"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/plan"
)

var planSteps = flag.Int("plan-steps", 8, "how many steps of each plan Nova replays")

// TestPlansAgainstNova has real Nova make the moves of drain, roll, balance and failover in their order.
// Odd and even seeds take turns at the families, and the two Novas at each family.
func TestPlansAgainstNova(t *testing.T) {
	families := [2][]string{
		{"weighers", "groups", "pci", "nested", "libvirt", "moves-overfull", "moves-affinity", "moves-volumes", "moves-mixed"},
		{"capacity", "aggregates", "traits", "numa", "mixed", "moves-zones", "moves-anti-affinity", "moves-numa", "moves-states"},
	}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		for i, family := range families[seed%2] {
			nova := realNovas[(i+seed/2)%len(realNovas)]
			t.Run(fmt.Sprint("nova", nova.release, "-", family, "-", seed), func(t *testing.T) {
				t.Parallel()
				c := &plannedCloud{t: t, nova: nova, folder: nova.generate(t, seed, family), random: rand.New(rand.NewPCG(uint64(seed), 0))}
				c.populate()
				c.planMaintenance()
				c.planFailover()
				c.replay()
			})
		}
	}
}

type novaStep struct {
	Op    string `json:"op"`
	Guest string `json:"guest,omitempty"`
	To    string `json:"to,omitempty"`
	Host  string `json:"host,omitempty"`
}

type plannedCloud struct {
	*inventory.Cloud
	t      *testing.T
	nova   realNova
	folder string
	random *rand.Rand
	names  []string
	plans  [][]novaStep
}

func (c *plannedCloud) path(name string) string { return filepath.Join(c.folder, name) }

func (c *plannedCloud) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *plannedCloud) ask(answer any, args ...string) {
	var stdout, stderr bytes.Buffer
	args = append(args, "-i", c.path("inventory.yaml"), "--nova-conf", c.path("nova.conf"), "-o", "json")
	if status := cmd.Main(args, &bytes.Buffer{}, &stdout, &stderr); status > 1 {
		c.t.Fatalf("%v: %s", args, &stderr)
	}
	c.check(json.Unmarshal(stdout.Bytes(), answer))
}

func (c *plannedCloud) readYAML(name string) (document map[string]any) {
	data, err := os.ReadFile(c.path(name))
	c.check(cmp.Or(err, yaml.Unmarshal(data, &document)))
	return document
}

func (c *plannedCloud) writeInventory(document map[string]any) {
	data, err := yaml.Marshal(document)
	c.check(cmp.Or(err, os.WriteFile(c.path("inventory.yaml"), data, 0o600)))
	c.Cloud, err = inventory.Load(inventory.Input{Inventory: []inventory.File{{Data: bytes.NewReader(data)}}})
	c.check(err)
}

// populate makes running guests of the start of the workload, if there is one. Some are stopped or paused.
func (c *plannedCloud) populate() {
	document := c.readYAML("inventory.yaml")
	document["profile"], document["zone_pins_known"] = "redhat", c.random.IntN(2) == 0
	c.writeInventory(document)
	if _, err := os.Stat(c.path("workload.yaml")); err != nil {
		return
	}
	var placed placements
	c.ask(&placed, "place", c.path("workload.yaml"))
	workload := c.readYAML("workload.yaml")
	list := func(value any) []any { items, _ := value.([]any); return items }
	document["flavors"] = append(list(document["flavors"]), list(workload["flavors"])...)
	guests := placed.Guests[:len(placed.Guests)*(50+c.random.IntN(30))/100]
	for _, request := range list(workload["requests"]) {
		count, _ := request.(map[string]any)["count"].(int)
		count = min(max(count, 1), len(guests))
		for _, guest := range guests[:count] {
			instance := maps.Clone(request.(map[string]any))
			delete(instance, "count")
			delete(instance, "atomic")
			instance["name"], instance["host"] = guest.Name, guest.Host
			instance["status"] = cmp.Or(map[int]string{0: "shutoff", 1: "shutoff", 2: "paused"}[c.random.IntN(20)], "active")
			if guest.Host != "" {
				document["instances"] = append(list(document["instances"]), instance)
			}
		}
		guests = guests[count:]
	}
	c.writeInventory(document)
}

func hostSteps(op string, hosts []string) (steps []novaStep) {
	for _, host := range hosts {
		steps = append(steps, novaStep{Op: op, Host: host})
	}
	return steps
}

func moveSteps(moves []plan.Move) (steps []novaStep) {
	ops := map[string]string{"live": "live-migrate", "cold": "migrate", "evacuate": "evacuate"}
	for _, move := range moves {
		steps = append(steps, novaStep{Op: ops[move.Kind], Guest: move.Guest, To: move.To})
	}
	return steps
}

func (c *plannedCloud) add(name string, parts ...[]novaStep) {
	steps, moves := slices.Concat(parts...), 0
	for i, step := range steps {
		if step.Guest != "" {
			if moves++; moves == *planSteps {
				steps = steps[:i+1]
				break
			}
		}
	}
	if moves > 0 {
		c.names, c.plans = append(c.names, name), append(c.plans, steps)
	}
}

func (c *plannedCloud) someHost() string { return c.Hosts[c.random.IntN(len(c.Hosts))].Name }

func (c *plannedCloud) planMaintenance() {
	hosts, lost := []string{c.someHost(), c.someHost()}, c.someHost()
	var drained, evacuated, balanced struct{ Moves []plan.Move }
	c.ask(&drained, append([]string{"drain"}, hosts...)...)
	c.add(fmt.Sprint("drain ", hosts), hostSteps("disable", hosts), moveSteps(drained.Moves))
	c.ask(&evacuated, "drain", lost, "--down", lost)
	c.add("drain --down "+lost, hostSteps("down", []string{lost}), moveSteps(evacuated.Moves))
	c.ask(&balanced, "balance", "--tolerate", "0")
	c.add("balance", moveSteps(balanced.Moves))

	var rolled plan.Rollout
	c.ask(&rolled, "roll")
	var steps []novaStep
	for _, batch := range rolled.Batches {
		enabled := slices.DeleteFunc(batch.Hosts, func(name string) bool { h, _ := c.Host(name); return !h.Enabled })
		steps = slices.Concat(steps, hostSteps("disable", enabled), moveSteps(batch.Moves), hostSteps("enable", enabled))
	}
	c.add("roll", steps)
}

// planFailover takes up to two losses that Nova is said to handle, and two that need a plan.
func (c *plannedCloud) planFailover() {
	var answer struct {
		Down struct {
			Hosts   []string
			Restart plan.Restart
			Moves   []plan.Move
		}
		Cases []struct {
			Lost    []string
			Restart plan.Restart
			Moves   []plan.Move
		}
	}
	c.ask(&answer, "failover")
	evacuate := func(hosts []string, restart plan.Restart, moves []plan.Move) []novaStep {
		steps := slices.Concat(hostSteps("down", hosts), moveSteps(moves))
		for _, guest := range c.Instances {
			if restart == plan.RestartByNova && slices.Contains(hosts, c.Hosts[guest.Host].Name) {
				steps = append(steps, novaStep{Op: "evacuate", Guest: guest.Name})
			}
		}
		return steps
	}
	taken := map[bool]int{}
	for _, loss := range answer.Cases {
		byNova := loss.Restart == plan.RestartByNova
		if !byNova && len(loss.Moves) == 0 {
			continue
		}
		if taken[byNova]++; taken[byNova] <= 2 {
			c.add(fmt.Sprint("failover ", loss.Lost), evacuate(answer.Down.Hosts, answer.Down.Restart, answer.Down.Moves), evacuate(loss.Lost, loss.Restart, loss.Moves))
		}
	}
}

func (c *plannedCloud) replay() {
	var lists bytes.Buffer
	for _, steps := range c.plans {
		c.check(json.NewEncoder(&lists).Encode(steps))
	}
	c.check(os.WriteFile(c.path("plans.json"), lists.Bytes(), 0o600))
	output := c.nova.run(c.t, "moves.py", c.path("inventory.yaml"), c.path("plans.json"), c.path("nova.conf"))
	answers, accepted := json.NewDecoder(strings.NewReader(output)), map[string]int{}
	for i, steps := range c.plans {
		var nova []struct{ Error string }
		c.check(answers.Decode(&nova))
		for j, step := range steps {
			if nova[j].Error != "" {
				c.t.Errorf("%s, step %d, %+v: %s", c.names[i], j+1, step, nova[j].Error)
				break
			}
			if step.Guest != "" {
				accepted[map[bool]string{true: "by-nova", false: step.Op}[step.To == ""]]++
			}
		}
	}
	c.t.Logf("Nova accepted %v", accepted)
}
