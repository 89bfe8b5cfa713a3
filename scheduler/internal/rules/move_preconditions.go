package rules

import (
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// Ways says how Nova lets a guest leave its host, whatever the target.
type Ways struct {
	// Kinds are in order of preference. There are none if the guest must stay.
	Kinds []state.MoveKind
	// Why is the reason that it must stay, or else that a running guest cannot move live.
	Why string
	// Running says that any move but a live one restarts the guest.
	Running bool
}

// Ways applies the preconditions of nova.compute.api to a guest on a host that is up, or lost.
func (s *Set) Ways(id state.GuestID, lost bool) Ways {
	guest, status := &s.state.Guests[id], "active"
	if instance := s.state.Instance(id); instance != nil {
		if !instance.Movable {
			return Ways{Why: "it has movable: false"}
		}
		status = nova.VMState(instance.Status)
	}
	if why := s.whyHeldOverfull(guest); why != "" {
		return Ways{Why: why}
	}
	if lost {
		return waysOffLostHost(guest, status)
	}
	if guest.Nova().HasAccelerators() {
		return Ways{Why: "Nova cannot migrate a guest with accelerators; shelve and unshelve it"}
	}
	notLive := s.whyNotLive(guest, guest.Host)
	switch {
	case status == "active" && notLive == "":
		return Ways{Kinds: []state.MoveKind{state.Live, state.Cold}, Running: true}
	case status == "active":
		return Ways{Kinds: []state.MoveKind{state.Cold}, Why: notLive, Running: true}
	case status == "paused" && notLive == "":
		return Ways{Kinds: []state.MoveKind{state.Live}, Running: true}
	case status == "paused":
		return Ways{Why: notLive + ", and Nova moves a paused guest only live; unpause it first"}
	case status == "stopped":
		return Ways{Kinds: []state.MoveKind{state.Cold}}
	}
	return Ways{Why: "Nova cannot migrate a guest whose status is " + status + "; " + howToUnblock(status)}
}

func howToUnblock(status string) string {
	switch status {
	case "suspended":
		return "resume it first"
	case "rescue":
		return "unrescue it first"
	case "verify_resize":
		return "confirm or revert its resize first"
	case "shelved":
		return "offload it: openstack server shelve --offload"
	case "soft_deleted":
		return "restore it, or delete it for good"
	case "error":
		return "hard-reboot or delete it first"
	}
	return "import the cloud again once Nova has finished with it"
}

func waysOffLostHost(guest *state.Guest, status string) Ways {
	switch {
	case guest.TPM:
		return Ways{Why: "Nova cannot evacuate a guest with a vTPM"}
	case nova.CanEvacuate(status):
		return Ways{Kinds: []state.MoveKind{state.Evacuate}, Running: status != "stopped"}
	}
	return Ways{Why: "Nova cannot evacuate a guest whose status is " + status + "; first run openstack server set --state error on it"}
}

// minQEMUForVGPU is QEMU 8.1, from which Nova 2024.1 moves mediated devices live.
const minQEMUForVGPU = 8001000

// WhyCold says why a plan moved a running guest cold between these hosts.
func (s *Set) WhyCold(id state.GuestID, from, to *state.Host) string {
	guest := &s.state.Guests[id]
	why, live := s.whyNotLive(guest, from), state.MoveOf(guest, from, state.Live)
	live.CPU = from.CPU()
	switch differs := s.compareCPU(guestCPUOf(guest.Request, live), to).why; {
	case why != "":
		return why
	case !s.hypervisorSuits(live, to):
		return "every host with room has an older or another hypervisor"
	case differs != "":
		return "the CPU of " + to.Name + " " + differs
	case guest.Hardware.LeavesPageSizeOpen():
		return "its page size would change"
	}
	return "no host had room for a live move"
}

func (s *Set) whyNotLive(guest *state.Guest, from *state.Host) string {
	release := s.state.Cloud.Release
	switch {
	case guest.Hardware.HasDevices() && !release.Has(nova.LivePCI):
		return "PCI devices move live only from Nova " + nova.LivePCI.String() + " on"
	case guest.Hardware.BlocksLiveMigration():
		return "its PCI alias is not live_migratable"
	case guest.Total["MEM_ENCRYPTION_CONTEXT"] > 0:
		return "its memory is encrypted"
	case guest.TPM && !release.Has(nova.TPMSecrets):
		return "a vTPM moves live only from Nova " + nova.TPMSecrets.String() + " on"
	case guest.TPM && guest.Flavor.ExtraSpecs["hw:tpm_secret_security"] != "host":
		return "its vTPM's secret is not kept by the host"
	case guest.Total["VGPU"] > 0 && !release.Has(nova.LiveVGPUs):
		return "a vGPU moves live only from Nova " + nova.LiveVGPUs.String() + " on"
	case guest.Total["VGPU"] > 0 && from != nil && from.HypervisorVersion < minQEMUForVGPU:
		return "a vGPU moves live only from QEMU 8.1 on"
	case guest.TPM:
		s.relies(nova.TPMSecrets, "a guest with a vTPM moves live")
	case guest.Hardware.HasDevices():
		s.relies(nova.LivePCI, "a guest with PCI devices moves live")
	case guest.Total["VGPU"] > 0:
		s.relies(nova.LiveVGPUs, "a guest with a vGPU moves live")
	}
	return ""
}

// HasLocalDisks reports whether some disk of such a guest lives on the host itself.
func HasLocalDisks(spec *inventory.Spec, h *inventory.Host) bool {
	return !h.OnCeph && hasOwnDisks(spec)
}

// hasOwnDisks is true even of a root disk of 0, which takes the image's size.
func hasOwnDisks(spec *inventory.Spec) bool { return !spec.BootFromVolume || spec.NovaDiskGB() > 0 }

// BreaksAntiAffinity reports that a guest shares its host with more of its anti-affinity group than the policy allows.
func BreaksAntiAffinity(guest *state.Guest) bool {
	return hasPolicy(guest, inventory.AntiAffinity) && guest.Members.ByHost[guest.Host.Index] > guest.Group.MaxPerHost
}

// BreaksAffinity reports that a guest's affinity group is on several hosts.
func BreaksAffinity(guest *state.Guest) bool {
	return hasPolicy(guest, inventory.Affinity) && len(guest.Members.ByHost)+guest.Members.Elsewhere > 1
}

func hasPolicy(guest *state.Guest, policy inventory.Policy) bool {
	return guest.Host != nil && guest.Group != nil && guest.Group.Policy == policy
}

// HeldByAffinity reports that a guest's affinity group keeps it on its host. Nova counts
// the guest's own host among the group's, so even a lone member stays.
func (s *Set) HeldByAffinity(id state.GuestID) bool {
	guest := &s.state.Guests[id]
	return hasPolicy(guest, inventory.Affinity) && !BreaksAffinity(guest) && s.hasFilter(affinityFilter)
}

// WhyHeld explains HeldByAffinity.
func (s *Set) WhyHeld(id state.GuestID) string {
	return affinityFilter + " holds group " + s.state.Guests[id].Group.Name + " on its host; only a forced " +
		"move (API 2.67 or older) takes it off"
}
