package cmd

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer"
	"github.com/novacalc/novacalc/inventory"
)

// guestFlags describe the guests that are named on the command line by their flavor.
type guestFlags struct {
	image, project, zone, group string
	only                        []string
	hints                       []string
	fromVolume                  bool
	volumeGB                    float64
	priority                    int
}

func (f *guestFlags) bind(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.image, "image", "", "boot from the image of this `NAME`")
	flags.StringVar(&f.project, "project", "", "boot in this `PROJECT`, by name or id")
	flags.StringVar(&f.zone, "zone", "", "boot in this availability `ZONE`")
	flags.StringVar(&f.group, "group", "", "boot in this server `GROUP`")
	flags.StringArrayVar(&f.hints, "hint", nil, "a scheduler hint, as `KEY=VALUE`; may repeat")
	flags.BoolVar(&f.fromVolume, "boot-from-volume", false, "the root disk is a volume")
	flags.Var(sizeValue(&f.volumeGB), "volume-gb", "give each guest volumes of this many `GB`")
}

// bindForWorkload is bind for a command that takes workload files too.
func (f *guestFlags) bindForWorkload(command *cobra.Command) {
	f.bind(command)
	command.Flags().StringArrayVar(&f.only, "only", nil, "take only the workload's guests with this `LABEL=VALUE`, such as cluster=prod or 'datacenter!=lab'; may repeat")
}

func (f *guestFlags) given() bool {
	return f.image+f.project+f.zone+f.group != "" || len(f.hints) > 0 || f.fromVolume || f.volumeGB > 0 || f.priority != 0
}

// spec is such a guest, still without its flavor.
func (f *guestFlags) spec(cloud *inventory.Cloud) (inventory.Spec, error) {
	spec := inventory.Spec{
		Project: inventory.NoProject, Zone: f.zone,
		BootFromVolume: f.fromVolume, VolumeGB: int64(math.Ceil(f.volumeGB)), Priority: f.priority,
	}
	var projectErr, imageErr, groupErr, hintsErr error
	if f.project != "" {
		spec.Project, projectErr = cloud.ProjectRef(f.project)
	}
	if f.image != "" {
		spec.Image, imageErr = cloud.Image(f.image)
	}
	if f.group != "" {
		spec.Group, groupErr = cloud.Group(f.group)
	}
	spec.Hints, hintsErr = parseHints(f.hints)
	return spec, errors.Join(projectErr, imageErr, groupErr, hintsErr, checkZone(cloud, f.zone))
}

func parseHints(pairs []string) (*inventory.Hints, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	hints := &inventory.Hints{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		switch {
		case key == "" || value == "":
			return nil, fmt.Errorf("--hint %q: write KEY=VALUE, as in same_host=db-1", pair)
		case key == "group":
			return nil, fmt.Errorf("--hint %q: name a server group with --group", pair)
		}
		hints.Add(key, value)
	}
	return hints, nil
}

func checkZone(cloud *inventory.Cloud, zone string) error {
	zones := []string{cloud.Conf.DefaultAvailabilityZone}
	for _, aggregate := range cloud.Aggregates {
		if named := aggregate.Metadata["availability_zone"]; named != "" {
			zones = append(zones, named)
		}
	}
	if zone == "" || slices.Contains(zones, zone) {
		return nil
	}
	slices.Sort(zones)
	return diag.UnknownName("zone", zone, slices.Compact(zones))
}

// requests reads arguments of the form FLAVOR=COUNT, or FLAVOR for one guest.
func (f *guestFlags) requests(cloud *inventory.Cloud, args []string) ([]inventory.Request, error) {
	spec, err := f.spec(cloud)
	problems := []error{err}
	var requests []inventory.Request
	for _, arg := range splitOnCommas(cloud, args) {
		request := inventory.Request{Spec: spec, Name: arg, Count: 1}
		request.Flavor, err = cloud.Flavor(arg)
		if i := strings.LastIndex(arg, "="); err != nil && i >= 0 {
			request.Name = arg[:i]
			request.Flavor, err = cloud.Flavor(request.Name)
			count, countErr := strconv.ParseUint(arg[i+1:], 10, 31)
			if request.Count = int(count); countErr != nil {
				problems = append(problems, fmt.Errorf("%s: the count must be a whole number from 0 to 5 million, as in %s=10", arg, request.Name))
			}
		}
		if _, notNumber := strconv.Atoi(arg); err != nil && notNumber == nil && len(requests) > 0 {
			err = fmt.Errorf("%s is no flavor; for a count, write %s=%[1]s", arg, requests[len(requests)-1].Name)
		}
		requests, problems = append(requests, request), append(problems, err)
	}
	return requests, errors.Join(problems...)
}

// splitOnCommas leaves alone a flavor that has a comma in its name.
func splitOnCommas(cloud *inventory.Cloud, args []string) (words []string) {
	for _, arg := range args {
		if slices.ContainsFunc(cloud.Flavors, func(f *inventory.Flavor) bool { return strings.Contains(f.Name, ",") && strings.HasPrefix(arg, f.Name) }) {
			words = append(words, arg)
		} else {
			words = append(words, strings.Split(arg, ",")...)
		}
	}
	return words
}

// loadWorkload reads the cloud and a workload given as files, as FLAVOR=COUNT, or both. The files' requests come first.
func loadWorkload(t *terminal, files *cloudFlags, guests *guestFlags, args []string) (*inventory.Cloud, []inventory.Request, error) {
	paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isWorkloadFile(arg) })
	counts := slices.DeleteFunc(slices.Clone(args), isWorkloadFile)
	if len(counts) == 0 && guests.given() {
		return nil, nil, errors.New("--image, --project, --zone and the like describe FLAVOR=COUNT arguments; in a workload file, set them on each request")
	}
	files.only = guests.only
	cloud, err := files.load(t, paths...)
	if err != nil {
		return nil, nil, err
	}
	requests, err := guests.requests(cloud, counts)
	if len(requests) == 0 {
		return cloud, cloud.Requests, err
	}
	return cloud, slices.Concat(cloud.Requests, requests), err
}

// isWorkloadFile takes what looks like a file's name for one, so that a missing file is reported as that.
// A directory is one if it holds a table, since it may also be a flavor's namesake.
func isWorkloadFile(arg string) bool {
	if info, err := os.Stat(arg); arg == "-" || err == nil && !info.IsDir() {
		return true
	} else if entries, _ := os.ReadDir(arg); slices.ContainsFunc(entries, func(e os.DirEntry) bool { return importer.IsTableName(e.Name()) }) {
		return true
	}
	extension := strings.ToLower(filepath.Ext(arg))
	return !strings.Contains(arg, "=") && (strings.Contains(arg, "/") || importer.IsTableName(arg) || slices.Contains([]string{".yaml", ".yml", ".json"}, extension))
}
