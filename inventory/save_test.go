package inventory

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory/novaconf"
)

func savedYAML(t *testing.T, cloud *Cloud) string {
	t.Helper()
	var text strings.Builder
	if err := cloud.WriteYAML(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func everyKey(t testing.TB) string {
	text, err := os.ReadFile("testdata/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func loadWith(data io.Reader, conf string, precedence Precedence) (*Cloud, error) {
	return Load(Input{Inventory: []File{{Name: "f", Data: data}}, NovaConf: []File{{Name: "c", Data: strings.NewReader(conf)}}, Precedence: precedence})
}

// expectReload checks that all that a question can see survives saving.
func expectReload(t *testing.T, cloud *Cloud, also ...cmp.Option) {
	t.Helper()
	options := append(also, cmpopts.IgnoreTypes(diag.Position{}), cmpopts.IgnoreUnexported(Host{}, Cloud{}, Ceph{}, novaconf.Config{}), cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(Cloud{}, "Warnings", "Precedence", "Conf.Files"), cmpopts.IgnoreTypes(Origin(""), Cloud{}.Guest.RAMFrom))
	for _, write := range []func(io.Writer) error{cloud.WriteYAML, cloud.WriteJSON} {
		var text bytes.Buffer
		if err := write(&text); err != nil {
			t.Fatal(err)
		}
		reloaded, err := Load(Input{Inventory: []File{{Name: "f", Data: bytes.NewReader(text.Bytes())}}})
		if err != nil {
			t.Fatalf("%v\nin:\n%s", err, &text)
		}
		if diff := cmp.Diff(cloud, reloaded, options...); diff != "" {
			t.Fatalf("%s\nin:\n%s", diff, &text)
		}
	}
}

func TestChangedCloudsReloadTheSame(t *testing.T) {
	confs := []string{"", "[DEFAULT]\ncpu_allocation_ratio=3\ninitial_ram_allocation_ratio=2", "[compute]\ncpu_shared_set=4-31"}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		conf, precedence := confs[seed%3], Precedence(seed/3%3)
		cloud, err := loadWith(strings.NewReader(everyKey(t)), conf, precedence)
		if err != nil {
			t.Fatal(err)
		}
		for range seed % 5 {
			all := slices.Concat(cloud.Hosts, cloud.Templates)
			cloud = cloud.WithAddedHosts(all[random.IntN(len(all))], random.IntN(3))
			cloud = cloud.WithDown([]*Host{cloud.Hosts[random.IntN(len(cloud.Hosts))]})
			guest := cloud.Instances[random.IntN(3)]
			guest.Name, guest.ID, guest.Host = fmt.Sprint("new", len(cloud.Instances)), "", random.IntN(len(cloud.Hosts))
			cloud = cloud.WithInstances(append(slices.Clone(cloud.Instances), guest))
		}
		expectReload(t, cloud)
	}
}

func TestSavedHostsStillFollowNovaConf(t *testing.T) {
	saved := savedYAML(t, mustLoad(t, hciHosts+"|[DEFAULT]\ncpu_allocation_ratio = 2"))
	settings := mustLoad(t, saved+"|[DEFAULT]\nreserved_host_memory_mb = 9").Hosts[0].Settings
	expect(t, []any{settings.ReservedMemoryMB.Value, settings.CPURatio.Value}, "[9 8.214286]")
}

func TestRepeatedNamesAreSavedWithIDs(t *testing.T) {
	cloud := mustLoad(t, plainHost+"instances: [{name: web, host: h, flavor: m1.tiny}]")
	for range 3 {
		again := cloud.Instances[0]
		cloud = mustLoad(t, savedYAML(t, cloud.WithInstances(append(cloud.Instances, again))))
	}
	refs := map[string]bool{}
	for _, instance := range cloud.Instances {
		refs[instance.Ref()] = instance.Name == "web"
	}
	expect(t, len(refs), "4")
}

// Whatever loads must save and reload.
func FuzzLoad(f *testing.F) {
	f.Add(everyKey(f))
	f.Add(savedJSON(f))
	f.Add(hciHosts + "instances: [{name: a, count: 2, host: hci-0, flavor: m1.tiny}]\n---\nhosts: [{name: 'hci-*', up: no}]\ninstances: [{name: a-1, id: x}]")
	f.Fuzz(func(t *testing.T, text string) {
		if cloud, err := loadWith(strings.NewReader(text), "", FillIn); err == nil && len(cloud.Hosts)+len(cloud.Instances) < 100 {
			expectReload(t, cloud, cmpopts.IgnoreFields(Instance{}, "ID"))
		}
	})
}

func savedJSON(t testing.TB) string {
	var text strings.Builder
	if err := mustLoad(t, everyKey(t)).WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}
