package nova

import (
	"strings"
	"testing"
)

// The models' features are those of libvirt's cpu_map, and the verdicts follow the driver's _compare_cpu.
func TestLiveMoveBetweenCPUs(t *testing.T) {
	host := func(model, features string, config CPUConfig) *CPU {
		return NewCPU(Machine{Model: model, Features: strings.Fields(features), CPUConfig: config}, nil)
	}
	named := func(model string) *CPU { return host(model, "", CPUConfig{}) }
	custom := func(model string, flags ...string) CPUConfig {
		return CPUConfig{Mode: "custom", Models: []string{model}, ExtraFlags: flags}
	}
	traits := func(ends string) *CPU { return NewCPU(Machine{}, prefixed("HW_CPU_X86_", ends)) }
	masked := func(features string) *CPU {
		return NewCPU(Machine{Features: strings.Fields(features)}, prefixed("HW_CPU_X86_", "SSE2 AVX"))
	}
	const cascade, unsure = "Cascadelake-Server-noTSX", "unsure"
	for name, c := range map[string]struct {
		from, to *CPU
		libvirt  Libvirt
		want     string
	}{
		"to a newer model":      {from: named("Haswell-noTSX"), to: named(cascade)},
		"to an older model":     {from: named(cascade), to: named("Skylake-Server-IBRS"), want: "lacks avx512vnni"},
		"TSX switched off":      {from: named("Broadwell-IBRS"), to: named(cascade), want: "lacks hle"},
		"another vendor":        {from: named("EPYC-Rome"), to: named(cascade), want: "is by Intel, not AMD"},
		"another architecture":  {from: NewCPU(Machine{Arch: "x86_64"}, nil), to: NewCPU(Machine{Arch: "aarch64"}, nil), want: "is aarch64"},
		"older microcode":       {from: host(cascade, "sse2 md-clear", CPUConfig{}), to: host(cascade, "sse2", CPUConfig{}), want: "lacks md-clear"},
		"a host-only feature":   {from: host(cascade, "sse2 intel-pt", CPUConfig{}), to: host(cascade, "sse2", CPUConfig{}), libvirt: Libvirt{SkipCPUCompareOnDest: true}},
		"skipped, yet too old":  {from: named(cascade), to: named("Haswell-noTSX"), libvirt: Libvirt{SkipCPUCompareOnDest: true}, want: "lacks avx512vnni"},
		"emulated":              {from: named("EPYC"), to: named(cascade), libvirt: Libvirt{VirtType: "qemu"}},
		"passthrough":           {from: host("Haswell-noTSX", "", CPUConfig{Mode: "host-passthrough"}), to: named(cascade), want: "is " + cascade},
		"a common model":        {from: host(cascade, "", custom("Haswell-noTSX")), to: named("Broadwell")},
		"a model too new":       {from: host(cascade, "", custom("Broadwell-noTSX")), to: named("Haswell"), want: "lacks adx"},
		"a flag added":          {from: host(cascade, "", custom("Haswell-noTSX", "+PCID")), to: host("Haswell", "sse2", CPUConfig{}), want: "lacks pcid"},
		"flags taken away":      {from: host("Broadwell", "", custom("Haswell", "-hle", "-rtm")), to: named(cascade)},
		"a model for both":      {from: host("EPYC", "", custom("Nehalem")), to: named(cascade), want: unsure},
		"an AMD model on Intel": {from: host("EPYC", "", custom("EPYC")), to: named(cascade), want: "is by Intel"},
		"fewer traits":          {from: traits("SSE2 AVX2"), to: traits("SSE2"), want: "lacks avx2"},
		"more traits":           {from: traits("SSE2"), to: traits("SSE2 AVX2")},
		"vendors by traits":     {from: traits("SSE2 AMD_SVM"), to: traits("SSE2 VMX"), want: "is by Intel"},
		"traits show a model":   {from: masked("sse2 avx avx2 avx512f"), to: masked("sse2 avx avx2")},
		"the kernel's names":    {from: host("", "sse2 sse4.2 md-clear", CPUConfig{}), to: host("", "sse2 sse4_2 md_clear", CPUConfig{})},
		"nothing of the target": {from: named(cascade), to: named(""), want: unsure},
	} {
		got, sure := c.from.WhyNotOn(c.to, c.from.GuestModel(nil), &c.libvirt)
		if got == "" && !sure {
			got = unsure
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestGuestModelIsTheFirstWithTheRequiredTraits(t *testing.T) {
	cpu := NewCPU(Machine{CPUConfig: CPUConfig{Mode: "custom", Models: []string{"Penryn", "IvyBridge", "Haswell", "Broadwell"}}}, nil)
	if got := cpu.GuestModel(map[string]string{"trait:HW_CPU_X86_AVX": "required", "trait:HW_CPU_X86_AVX2": "required"}); got != "Haswell" {
		t.Errorf("got %s, want Haswell", got)
	}
}
