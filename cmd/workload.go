package cmd

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/inventory"
)

// loadWorkload reads the cloud and a workload given as files, as FLAVOR=COUNT, or both. The files' requests come first.
func loadWorkload(t *terminal, files *cloudFlags, guests *guestFlags, args []string) (*inventory.Cloud, []inventory.Request, error) {
	paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isWorkloadFile(arg) })
	counts := slices.DeleteFunc(slices.Clone(args), isWorkloadFile)
	if len(counts) == 0 && guests.given() {
		return nil, nil, errors.New("--image, --project, --zone and the like describe FLAVOR=COUNT arguments; in a workload file, set them on each request")
	}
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
func isWorkloadFile(arg string) bool {
	if info, err := os.Stat(arg); arg == "-" || err == nil && !info.IsDir() {
		return true
	}
	extension := strings.ToLower(filepath.Ext(arg))
	return !strings.Contains(arg, "=") && (strings.Contains(arg, "/") || slices.Contains([]string{".yaml", ".yml", ".json"}, extension))
}
