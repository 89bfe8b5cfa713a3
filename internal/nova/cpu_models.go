package nova

import (
	"slices"
	"strings"
)

// cpuModel is what sets one of libvirt's named x86 models apart: a few features of each generation, not all that it has.
type cpuModel struct {
	vendor   string // empty if both vendors' servers run it
	features []string
}

// cpuModels is by lower-case name, without suffixes such as -IBRS. modelFeatures are all that they name.
var cpuModels, modelFeatures = func() (map[string]cpuModel, map[string]bool) {
	models, all := map[string]cpuModel{}, map[string]bool{}
	for _, m := range []struct{ name, vendor, extends, adds string }{
		{"qemu64", "", "", "sse2"},
		{"kvm64", "", "", "sse2"},
		{"nehalem", "", "kvm64", "ssse3 sse4.1 sse4.2"},
		{"westmere", "", "nehalem", "aes"},
		{"sandybridge", "", "westmere", "avx pclmuldq"},
		{"ivybridge", "intel", "sandybridge", "f16c"},
		{"haswell", "intel", "ivybridge", "avx2 bmi1 bmi2 fma invpcid"},
		{"broadwell", "intel", "haswell", "adx"},
		{"skylake-client", "intel", "broadwell", "xsavec"},
		{"skylake-server", "intel", "skylake-client", "avx512f avx512bw avx512cd avx512dq avx512vl clwb"},
		{"cascadelake-server", "intel", "skylake-server", "avx512vnni"},
		{"cooperlake", "intel", "cascadelake-server", "avx512-bf16"},
		{"icelake-server", "intel", "cascadelake-server", "avx512vbmi avx512vbmi2 avx512bitalg avx512-vpopcntdq gfni vaes vpclmulqdq"},
		{"sapphirerapids", "intel", "icelake-server", "avx512-bf16 amx-bf16 amx-int8 amx-tile"},
		{"graniterapids", "intel", "sapphirerapids", "amx-fp16"},
		{"opteron_g3", "amd", "kvm64", "sse4a"},
		{"opteron_g4", "amd", "sandybridge", "sse4a fma4 xop"},
		{"opteron_g5", "amd", "opteron_g4", "f16c fma tbm"},
		{"epyc", "amd", "sandybridge", "sse4a f16c avx2 bmi1 bmi2 fma adx xsavec"},
		{"epyc-rome", "amd", "epyc", "clwb"},
		{"epyc-milan", "amd", "epyc-rome", "invpcid"},
		{"epyc-genoa", "amd", "epyc-milan", `avx512f avx512bw avx512cd avx512dq avx512vl avx512vnni avx512-bf16
			avx512vbmi avx512vbmi2 avx512bitalg avx512-vpopcntdq gfni vaes vpclmulqdq`},
	} {
		models[m.name] = cpuModel{m.vendor, slices.Concat(strings.Fields(m.adds), models[m.extends].features)}
		for _, feature := range models[m.name].features {
			all[feature] = true
		}
	}
	return models, all
}()

// lookUpModel gives the zero model for a name that it does not know.
func lookUpModel(name string) cpuModel {
	name = strings.ToLower(name)
	base := name
	for _, suffix := range []string{"-v", "-notsx", "-ibrs", "-ibpb"} {
		base, _, _ = strings.Cut(base, suffix)
	}
	model := cpuModels[base]
	// Microcode and kernels switch TSX off, so a model that has it is often what stops a move.
	if model.vendor == "intel" && slices.Contains(model.features, "avx2") && !strings.Contains(name, "-notsx") && !strings.Contains(name, "-v") {
		model.features = slices.Concat(model.features, []string{"hle", "rtm"})
	}
	return model
}

// kernelNames are the flags of /proc/cpuinfo that libvirt spells otherwise, of those that have a trait.
var kernelNames = map[string]string{
	"sse4_1": "sse4.1", "sse4_2": "sse4.2", "pclmulqdq": "pclmuldq", "sha_ni": "sha-ni", "avx512_vnni": "avx512vnni",
	"avx512_vbmi2": "avx512vbmi2", "avx512_bitalg": "avx512bitalg", "avx512_vpopcntdq": "avx512-vpopcntdq",
	"amx_bf16": "amx-bf16", "amx_int8": "amx-int8", "amx_tile": "amx-tile",
}
