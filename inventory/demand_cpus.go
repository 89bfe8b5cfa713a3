package inventory

import (
	"cmp"
	"maps"
	"math/big"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Values of hw:cpu_policy.
const (
	sharedPolicy    = "shared"
	dedicatedPolicy = "dedicated"
	mixedPolicy     = "mixed"
)

const (
	threadsTrait = "HW_CPU_HYPERTHREADING"
	// mostMaskedCPUs bounds the CPU numbers in a mask, and so its memory.
	mostMaskedCPUs = 1 << 16
)

// cpuWishes is how a guest wants its CPUs. The stated policies are those of the
// hw: keys; the others also follow resources:PCPU and the threads trait.
type cpuWishes struct {
	statedPolicy, policy             string
	statedThreadPolicy, threadPolicy string
	isolateEmulator                  bool
	pinned                           *big.Int // a bit for each pinned vCPU of a mixed guest
}

// addTo is ResourceRequest._translate_pinning_policies.
func (c cpuWishes) addTo(group *DemandGroup, vcpus int64) {
	switch c.statedPolicy {
	case dedicatedPolicy:
		group.Resources[PCPU] = vcpus + c.emulatorCPUs()
	case mixedPolicy:
		group.Resources[PCPU] = countCPUs(c.pinned) + c.emulatorCPUs()
		group.Resources[VCPU] = vcpus - countCPUs(c.pinned)
	}
	switch c.statedThreadPolicy {
	case "isolate":
		group.Forbidden = append(group.Forbidden, threadsTrait)
	case "require":
		group.Required = append(group.Required, threadsTrait)
	}
}

func (c cpuWishes) emulatorCPUs() int64 {
	if c.isolateEmulator {
		return 1
	}
	return 0
}

// cpuWishes is the first half of hardware.numa_get_constraints.
func (w *wishes) cpuWishes() cpuWishes {
	emulator := w.flavorChoice("hw:emulator_threads_policy", "share", "isolate")
	c := cpuWishes{
		statedPolicy:       w.statedCPUPolicy(),
		statedThreadPolicy: w.statedThreadPolicy(),
		isolateEmulator:    emulator == "isolate",
	}
	c.policy, c.threadPolicy = w.impliedCPUPolicy(c), w.impliedThreadPolicy(c)
	realtime, dedicated := w.realtimeCPUs(emulator), w.dedicatedCPUs()
	c.pinned = cmp.Or(dedicated, realtime, new(big.Int))
	shared := c.policy == sharedPolicy
	switch {
	case shared && c.threadPolicy != "":
		w.refuse("hw:cpu_thread_policy and trait:%s need pinned CPUs; set hw:cpu_policy=dedicated", threadsTrait)
	case shared && c.isolateEmulator:
		w.refuse("hw:emulator_threads_policy=isolate needs pinned CPUs; set hw:cpu_policy=dedicated")
	case shared && realtime != nil:
		w.refuse("hw:cpu_realtime needs pinned CPUs; set hw:cpu_policy to dedicated or mixed")
	case c.policy != mixedPolicy && dedicated != nil:
		w.refuse("hw:cpu_dedicated_mask needs hw:cpu_policy=mixed")
	case c.policy == mixedPolicy && (realtime == nil) == (dedicated == nil):
		w.refuse("hw:cpu_policy=mixed needs either hw:cpu_dedicated_mask or hw:cpu_realtime, and not both")
	}
	return c
}

func (w *wishes) statedCPUPolicy() string {
	const key = "hw:cpu_policy"
	loosestFirst := []string{sharedPolicy, mixedPolicy, dedicatedPolicy}
	ofFlavor, ofImage := w.choices(key, loosestFirst...)
	if ofFlavor != "" && slices.Index(loosestFirst, ofImage) > slices.Index(loosestFirst, ofFlavor) {
		w.conflict(key)
	}
	return cmp.Or(ofFlavor, ofImage)
}

func (w *wishes) statedThreadPolicy() string {
	const key = "hw:cpu_thread_policy"
	ofFlavor, ofImage := w.choices(key, "prefer", "isolate", "require")
	if ofFlavor != "" && ofFlavor != "prefer" && ofImage != "" && ofImage != ofFlavor {
		w.conflict(key)
	}
	return cmp.Or(ofFlavor, ofImage)
}

func (w *wishes) impliedCPUPolicy(c cpuWishes) string {
	vcpus, pcpus := w.overridden(VCPU), w.overridden(PCPU)
	needed := w.flavor.VCPUs + c.emulatorCPUs()
	switch {
	case c.statedPolicy != "" && vcpus+pcpus > 0:
		w.refuse("hw:cpu_policy cannot go with resources:VCPU or resources:PCPU; keep one of them")
	case vcpus > 0 && pcpus > 0:
		w.refuse("resources:VCPU cannot go with resources:PCPU; use hw:cpu_policy=mixed")
	case pcpus > 0 && pcpus != needed:
		w.refuse("resources:PCPU is %d; it must be %d, one for each vCPU and isolated emulator thread", pcpus, needed)
	case pcpus > 0:
		return dedicatedPolicy
	}
	return cmp.Or(c.statedPolicy, sharedPolicy)
}

func (w *wishes) impliedThreadPolicy(c cpuWishes) string {
	var trait string
	if keys := w.keysInNumberedGroups("trait", threadsTrait); len(keys) > 0 {
		trait = w.flavor.ExtraSpecs[keys[0]]
	} else if w.properties["trait:"+threadsTrait] == "required" {
		trait = "required"
	}
	switch {
	case trait != "" && c.statedThreadPolicy != "":
		w.refuse("hw:cpu_thread_policy cannot go with trait:%s; keep one of them", threadsTrait)
	case trait == "forbidden":
		return "isolate"
	case trait == "required":
		return "require"
	}
	return c.statedThreadPolicy
}

func (w *wishes) overridden(class string) (total int64) {
	for _, key := range w.keysInNumberedGroups("resources", class) {
		total += w.number(key, w.flavor.ExtraSpecs[key], 0)
	}
	return total
}

var numberedKeyPattern = regexp.MustCompile(`^(resources|trait)(?:[1-9][0-9]*)?:(.*)$`)

// keysInNumberedGroups skips groups with a name for a suffix, as nova.virt.hardware does.
func (w *wishes) keysInNumberedGroups(prefix, name string) []string {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(w.flavor.ExtraSpecs)) {
		if parts := numberedKeyPattern.FindStringSubmatch(key); parts != nil && parts[1] == prefix && parts[2] == name {
			keys = append(keys, key)
		}
	}
	return keys
}

func (w *wishes) dedicatedCPUs() *big.Int {
	const key = "hw:cpu_dedicated_mask"
	mask := w.flavor.ExtraSpecs[key]
	if mask == "" {
		return nil
	}
	cpus := w.maskedCPUs(key, mask)
	if countCPUs(cpus) == w.flavor.VCPUs {
		w.refuse("%s=%s pins every vCPU; leave one out, or use hw:cpu_policy=dedicated", key, mask)
	}
	return cpus
}

func (w *wishes) realtimeCPUs(emulatorPolicy string) *big.Int {
	const key = "hw:cpu_realtime_mask"
	if !meansYes(w.flavor.ExtraSpecs["hw:cpu_realtime"]) {
		return nil
	}
	ofFlavor, ofImage := w.both(key)
	cpus := w.maskedCPUs(key, cmp.Or(ofImage, ofFlavor, w.everyCPU()))
	if countCPUs(cpus) == w.flavor.VCPUs && emulatorPolicy == "" {
		w.refuse("hw:cpu_realtime leaves no vCPU for the emulator; set %s=^0 or hw:emulator_threads_policy", key)
	}
	return cpus
}

func (w *wishes) everyCPU() string { return "0-" + strconv.FormatInt(w.flavor.VCPUs-1, 10) }

// maskedCPUs reads a mask, where a leading ^ means "all but".
func (w *wishes) maskedCPUs(key, mask string) *big.Int {
	if strings.HasPrefix(strings.TrimSpace(mask), "^") {
		mask = w.everyCPU() + "," + mask
	}
	cpus := w.cpuSet(key, mask)
	if cpus.Sign() == 0 {
		w.refuse("%s leaves no vCPU; name at least one", key)
	}
	return cpus
}

// cpuSet is hardware.parse_cpu_spec, for vCPUs of the flavor.
func (w *wishes) cpuSet(key, text string) *big.Int {
	included, excluded := new(big.Int), new(big.Int)
	for rule := range strings.SplitSeq(text, ",") {
		if rule = strings.TrimSpace(rule); rule == "" {
			continue
		}
		span, negated := strings.CutPrefix(rule, "^")
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || first > last || last >= mostMaskedCPUs {
			w.refuse("%s has %q; write vCPU numbers below %d like 0-3,^2,6", key, rule, mostMaskedCPUs)
			break
		}
		if negated {
			excluded.Or(excluded, cpuRange(first, last+1))
		} else {
			included.Or(included, cpuRange(first, last+1))
		}
	}
	included.AndNot(included, excluded)
	if highest := included.BitLen() - 1; int64(highest) >= w.flavor.VCPUs {
		w.refuse("%s names vCPU %d; the flavor's are %s", key, highest, w.everyCPU())
	}
	return included
}

// cpuRange has the bits from first up to, but not including, end.
func cpuRange(first, end int) *big.Int {
	top := new(big.Int).SetBit(new(big.Int), end, 1)
	return top.Sub(top, new(big.Int).SetBit(new(big.Int), first, 1))
}

func countCPUs(cpus *big.Int) (count int64) {
	for _, word := range cpus.Bits() {
		count += int64(bits.OnesCount(uint(word)))
	}
	return count
}
