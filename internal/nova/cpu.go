package nova

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file follows LibvirtDriver.check_can_live_migrate_destination, and then libvirt's own check of the guest's CPU.

// CPUConfig is the options in [libvirt] that decide which CPU a guest sees.
type CPUConfig struct {
	Mode       string
	Models     []string
	ExtraFlags []string
}

// CPU is what is known of a host's processor. Any part may be missing.
type CPU struct {
	CPUConfig
	Arch, Vendor, Model string

	features []string // by libvirt's names, sorted
	// fromLibvirt is false where the list can name only the features that have a trait.
	fromLibvirt bool
	shown       []string // the features that the traits name
	model       cpuModel
}

// NewCPU reads a host's cpu_info and its HW_CPU_X86 traits.
func NewCPU(m Machine, traits []string) *CPU {
	c := &CPU{CPUConfig: m.CPUConfig, Arch: m.arch(), Vendor: m.Vendor, Model: m.Model, model: lookUpModel(m.Model)}
	c.shown = featuresOfTraits(traits)
	c.fromLibvirt = len(m.Features) > 0 && !slices.Contains(m.Features, "sse4_2")
	for _, name := range m.Features {
		if name = cmp.Or(kernelNames[name], name); c.fromLibvirt || featureTraits[name] != "" {
			c.features = append(c.features, name)
		}
	}
	// Nova's traits hide a feature of the processor only if guests get a named model.
	hides := func(f string) bool { return slices.Contains(c.features, f) && !slices.Contains(c.shown, f) }
	switch {
	case c.Mode != "":
	case slices.Contains(c.shown, "sse2") && slices.ContainsFunc([]string{"avx", "avx2", "avx512f"}, hides):
		c.Mode = "custom"
	case c.Arch == "aarch64":
		c.Mode = "host-passthrough"
	}
	if len(c.features) == 0 && c.Mode != "custom" && c.Mode != "none" {
		c.features = c.shown
	}
	slices.Sort(c.features)
	return c
}

func featuresOfTraits(traits []string) (features []string) {
	for feature, ends := range featureTraits {
		if slices.ContainsFunc(prefixed("HW_CPU_X86_", ends), func(trait string) bool { return slices.Contains(traits, trait) }) {
			features = append(features, feature)
		}
	}
	slices.Sort(features)
	return features
}

// vendor takes libvirt's and the kernel's spelling alike. Without either, the model or the kind of virtualisation tells.
func (c *CPU) vendor() string {
	name := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(c.Vendor), "genuine"), "authentic"), c.model.vendor)
	switch {
	case name != "":
		return name
	case slices.Contains(c.features, "vmx"):
		return "intel"
	case slices.Contains(c.features, "svm"):
		return "amd"
	}
	return ""
}

// Described reports that more is known than the architecture.
func (c *CPU) Described() bool { return c.Model != "" || c.vendor() != "" || len(c.features) > 0 }

// GuestModel is the named model that a guest with these extra specs boots with, if any:
// the first of cpu_models that has the features which its traits require.
func (c *CPU) GuestModel(extraSpecs map[string]string) string {
	if c.Mode != "custom" || len(c.Models) == 0 {
		return ""
	}
	var required []string
	for key, value := range extraSpecs {
		if trait, ok := strings.CutPrefix(key, "trait:"); ok && value == "required" {
			required = append(required, trait)
		}
	}
	wanted := featuresOfTraits(required)
	for _, name := range c.Models {
		has := lookUpModel(name).features
		if !slices.ContainsFunc(wanted, func(f string) bool { return !slices.Contains(has, f) }) {
			return name
		}
	}
	return c.Models[len(c.Models)-1]
}

// WhyNotOn says why a guest that runs on this CPU, with that GuestModel, cannot go on running on another.
// It is empty if nothing that is known stands in the way. sure then says that enough is known.
func (c *CPU) WhyNotOn(to *CPU, guestModel string, libvirt *Libvirt) (why string, sure bool) {
	switch {
	case differ(c.Arch, to.Arch):
		return fmt.Sprintf("is %s, not %s", to.Arch, c.Arch), false
	case libvirt.VirtType == "qemu", c.Mode == "none" && libvirt.SkipCPUCompareOnDest: // the guest sees nothing of its host
		return "", true
	case guestModel != "":
		return c.whyModelNotOn(to, guestModel)
	case differ(c.vendor(), to.vendor()):
		return otherVendor(to.vendor(), c.vendor()), false
	case c.Mode == "custom": // its model is not known, but the traits bound its features
		return to.whyLacks(c.shown, false, "the guest may use"), len(c.shown) > 0 && slices.Equal(c.shown, to.shown)
	case c.Mode == "host-passthrough" && differ(c.Model, to.Model):
		return fmt.Sprintf("is %s, and cpu_mode host-passthrough needs another %s", to.Model, c.Model), false
	}
	// Nova compares the whole of the source's CPU. Where that is skipped, libvirt compares only what the guest sees.
	listed, implied := c.features, c.model.features
	if libvirt.SkipCPUCompareOnDest {
		hidden := func(f string) bool { return featureTraits[f] == "" && !modelFeatures[f] && f != "hle" && f != "rtm" }
		listed, implied = c.withExtraFlags(slices.DeleteFunc(slices.Clone(listed), hidden)), c.withExtraFlags(implied)
	}
	owner := cmp.Or(c.Model, "the source") + " has"
	why = cmp.Or(to.whyLacks(listed, c.fromLibvirt == to.fromLibvirt, owner), to.whyLacks(implied, false, owner))
	sure = len(c.features) > 0 && len(to.features) > 0 || c.Model != "" && c.Model == to.Model || c.model.features != nil && to.model.features != nil
	return why, why == "" && sure
}

func (c *CPU) whyModelNotOn(to *CPU, name string) (why string, sure bool) {
	model := lookUpModel(name)
	vendor := model.vendor
	if model.features == nil {
		vendor = c.vendor()
	}
	if differ(vendor, to.vendor()) {
		return otherVendor(to.vendor(), vendor), false
	}
	why = to.whyLacks(c.withExtraFlags(model.features), false, "the guest's model "+name+" has")
	// nova-compute does not start with a model that its host cannot run.
	runs := to.Mode == "custom" && slices.ContainsFunc(to.Models, func(own string) bool { return strings.EqualFold(own, name) })
	known := runs || model.features != nil && (to.model.features != nil || to.listsAll())
	return why, why == "" && known && !differ(c.vendor(), to.vendor())
}

func differ(one, other string) bool {
	return one != "" && other != "" && !strings.EqualFold(one, other)
}

func otherVendor(has, wanted string) string {
	names := map[string]string{"intel": "Intel", "amd": "AMD"}
	return "is by " + cmp.Or(names[has], has) + ", not " + cmp.Or(names[wanted], wanted)
}

// withExtraFlags applies cpu_model_extra_flags, where a minus takes a feature away.
func (c *CPU) withExtraFlags(features []string) []string {
	features = slices.Clone(features)
	for _, flag := range c.ExtraFlags {
		if name, off := strings.CutPrefix(strings.ToLower(flag), "-"); off {
			features = slices.DeleteFunc(features, func(f string) bool { return f == name })
		} else {
			features = append(features, strings.TrimPrefix(name, "+"))
		}
	}
	return features
}

// listsAll tells a real host's list from a few features written by hand: every x86 server has SSE2.
func (c *CPU) listsAll() bool { return slices.Contains(c.features, "sse2") }

// whyLacks names the first of the features that the CPU is known to lack. sameList says that they come from a list like its own.
func (c *CPU) whyLacks(features []string, sameList bool, owner string) string {
	for _, f := range features {
		if slices.Contains(c.features, f) || slices.Contains(c.model.features, f) {
			continue
		}
		byModel := c.model.features != nil && (modelFeatures[f] || (f == "hle" || f == "rtm") && strings.Contains(strings.ToLower(c.Model), "-notsx"))
		byList := (c.listsAll() || sameList && len(c.features) > 0) && (c.fromLibvirt || featureTraits[f] != "")
		if byModel || byList {
			return "lacks " + f + ", which " + owner
		}
	}
	return ""
}
