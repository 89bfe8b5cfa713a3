package openstack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

func (r *reader) images(ctx context.Context) error {
	api, err := r.limited(ctx, glance)
	if err == nil {
		err = r.listImages(ctx, api)
	}
	r.set.Images = slices.AppendSeq(r.set.Images, maps.Values(r.bootedImages))
	if isAbsentOrForbidden(err) {
		r.set.Warnf("images have no names, and may lack properties: %v", err)
		return nil
	}
	return err
}

func (r *reader) listImages(ctx context.Context, api service) error {
	id := func(keys *map[string]any) string { return fmt.Sprint((*keys)["id"]) }
	err := listPages(ctx, api, "images?limit=1000", "images", id, func(keys *map[string]any) error {
		r.set.Images = append(r.set.Images, imageRecord(id(keys), *keys))
		delete(r.bootedImages, id(keys))
		return nil
	})
	if err != nil {
		return err
	}
	// The list lacks hidden, community and deleted images.
	return forEach(ctx, r.login.Parallel, slices.Collect(maps.Values(r.bootedImages)), func(ctx context.Context, image *records.Image) error {
		var keys map[string]any
		err := api.get(ctx, "images/"+url.PathEscape(image.ID), &keys)
		if err == nil {
			*image = *imageRecord(image.ID, keys)
		}
		return ignoreMissing(err)
	})
}

// isAbsentOrForbidden reports whether a service is not in the catalog or refuses the user, as opposed to failing.
func isAbsentOrForbidden(err error) bool {
	return errors.Is(err, errNoService) || status(err) == http.StatusForbidden
}

func ignoreMissing(err error) error {
	if code := status(err); code == http.StatusNotFound || code == http.StatusForbidden {
		return nil
	}
	return err
}

// imageRecord keeps the properties that Nova reads (ImageMetaProps). The others
// decide nothing, and some, such as direct_url, can hold a store's password.
func imageRecord(id string, keys map[string]any) *records.Image {
	image := &records.Image{ID: id, Properties: map[string]string{}}
	image.Name, _ = keys["name"].(string)
	image.DiskFormat, _ = keys["disk_format"].(string)
	for key, value := range keys {
		if text, isText := value.(string); isText && isReadByNova(key) {
			image.Properties[key] = text
		}
	}
	return image
}

func isReadByNova(key string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	if slices.ContainsFunc([]string{"os_hash_", "os_glance", "os_command_line", "img_signature"}, hasPrefix) {
		return false
	}
	return slices.ContainsFunc([]string{
		"hw_", "os_", "img_", "trait:", "architecture", "hypervisor_", "vm_mode", "auto_disk_config", "vmware_",
	}, hasPrefix)
}

func (r *reader) projects(ctx context.Context) error {
	api, err := r.limited(ctx, keystone)
	if err == nil {
		err = listPages(ctx, api, "projects", "projects", func(p *records.Project) string { return p.ID }, appendTo(&r.set.Projects))
	}
	byID := isAbsentOrForbidden(err)
	if byID {
		r.set.Warnf("projects are given by id, not by name: %v", err)
	} else if err != nil {
		return err
	}
	// Keystone cuts the list off at its list_limit, and shows a domain's token only that domain.
	known, listed := map[string]bool{"": true}, len(r.set.Projects)
	for _, project := range r.set.Projects {
		known[project.ID] = true
	}
	for _, server := range r.set.Servers {
		if !known[server.ProjectID] {
			known[server.ProjectID], r.set.Projects = true, append(r.set.Projects, &records.Project{ID: server.ProjectID})
		}
	}
	if byID {
		return nil
	}
	return forEach(ctx, r.login.Parallel, r.set.Projects[listed:], func(ctx context.Context, unnamed *records.Project) error {
		var reply struct{ Project nameAndID }
		err := api.get(ctx, "projects/"+url.PathEscape(unnamed.ID), &reply)
		unnamed.Name = reply.Project.Name
		return ignoreMissing(err)
	})
}
