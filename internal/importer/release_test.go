package importer

import (
	"strings"
	"testing"
)

// Nova's API history gives the releases of each microversion, and its libvirt driver those of the traits.
func TestRelease(t *testing.T) {
	captured := dumps(t, "versions/*")
	cloud := func(newest, trait string) texts {
		files := dumps(t, "hypervisor-list.json", "resource-provider-list.json")
		if trait != "" {
			files["traits/hci-0.lab.test.json"] = `[{"name": "COMPUTE_NODE"}, {"name": "` + trait + `"}]`
		}
		return files.with("versions.json", strings.Replace(captured["versions/compute.json"], "2.93", newest, 1))
	}
	const unsure = "is that of both"
	runCases(t, []importCase{
		{name: "one release", files: cloud("2.93", ""), want: []string{"release: zed"}, without: []string{unsure, "versions show"}},
		{name: "every service", files: dumps(t, "hypervisor-list.json", "versions/all.txt"), want: []string{"release: zed"}},
		{name: "no list", files: dumps(t, "hypervisor-list.json"), notes: []string{"versions show"}, without: []string{"release:"}},
		{name: "two releases", files: cloud("2.100", ""), want: []string{`release: "2025.1"`}, notes: []string{"both 2025.1 and 2025.2"}},
		{name: "sound models", files: cloud("2.100", "COMPUTE_SOUND_MODEL_USB"), want: []string{`release: "2025.2"`}, without: []string{unsure}},
		{name: "no sound models", files: cloud("2.100", "HW_ARCH_X86_64"), want: []string{`release: "2025.1"`}, without: []string{unsure}},
		{name: "TPM models", files: cloud("2.96", "COMPUTE_SECURITY_TPM_TIS"), want: []string{`release: "2024.2"`}, without: []string{unsure}},
		{name: "no TPM models", files: cloud("2.96", "HW_ARCH_X86_64"), want: []string{`release: "2024.1"`}, notes: []string{unsure}},
		{name: "cut by a spreadsheet", files: cloud("2.1", ""), problem: "is not the newest microversion"},
		{name: "two regions", files: cloud("2.96", "").with("other", captured["versions/all.txt"]), problem: "one region"},
	})
}
