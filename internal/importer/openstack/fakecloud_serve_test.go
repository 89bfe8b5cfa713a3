package openstack_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// Fault sees each request first, and reports whether it has answered it.
type Fault func(http.ResponseWriter, *http.Request) bool

// Running is a cloud that is served on loopback.
type Running struct {
	*httptest.Server
	// SignIns counts the tokens issued; only the last is valid.
	SignIns atomic.Int64
	// LastSignIn is the body of the last request for a token.
	LastSignIn atomic.Value

	cloud *fakeCloud
}

// Start serves the cloud until the test ends. Any call that could change it fails the test.
func (c *fakeCloud) Start(t testing.TB) *Running {
	r := &Running{cloud: c}
	routes := r.routes()
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case c.Fault != nil && c.Fault(w, request):
		case request.URL.Path == "/v3/auth/tokens":
			r.signIn(w, request)
		case request.Method != http.MethodGet:
			t.Errorf("%s %s could change the cloud", request.Method, request.URL)
		case request.Header.Get("X-Auth-Token") != r.token():
			Refuse(w, http.StatusUnauthorized, "The request you have made requires authentication.")
		case strings.Contains(request.URL.Path, "/v2.1/os-") && (minorOf(request) > c.NewestCompute || minorOf(request) < c.OldestCompute):
			Refuse(w, http.StatusNotAcceptable, "Version not supported.")
		default:
			routes.ServeHTTP(w, request)
		}
	}))
	if c.TLS {
		r.StartTLS()
	} else {
		r.Start()
	}
	t.Cleanup(r.Close)
	return r
}

// Environ is an openrc for the cloud.
func (r *Running) Environ() []string {
	return []string{"OS_AUTH_URL=" + r.URL, "OS_USERNAME=ana", "OS_PASSWORD=" + Password, "OS_PROJECT_NAME=ops"}
}

// ExpireToken makes the present token invalid.
func (r *Running) ExpireToken() { r.SignIns.Add(1000) }

// Refuse answers with an error in Nova's form.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Object{"error": Object{"code": status, "message": message}})
}

func (r *Running) token() string { return fmt.Sprint("token-", r.SignIns.Load()) }

func (r *Running) signIn(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	r.LastSignIn.Store(string(body))
	if !strings.Contains(string(body), strconv.Quote(Password)) {
		Refuse(w, http.StatusUnauthorized, "The request you have made requires authentication.")
		return
	}
	var catalog, roles []Object
	for kind, path := range map[string]string{"compute": "/compute/v2.1", "placement": "/placement", "image": "/image"} {
		var endpoints []Object
		for _, region := range r.cloud.Regions {
			for _, face := range []string{"public", "internal"} {
				endpoints = append(endpoints, Object{"interface": face, "region_id": region, "url": r.URL + "/" + region + "/" + face + path})
			}
		}
		catalog = append(catalog, Object{"type": kind, "endpoints": endpoints})
	}
	for _, role := range r.cloud.Roles {
		roles = append(roles, Object{"name": role})
	}
	r.SignIns.Add(1)
	w.Header().Set("X-Subject-Token", r.token())
	w.WriteHeader(http.StatusCreated)
	_ = json.NewEncoder(w).Encode(Object{"token": Object{
		"user": Object{"name": "ana"}, "project": Object{"name": "ops"}, "roles": roles, "catalog": catalog,
	}})
}

func (r *Running) routes() *http.ServeMux {
	routes := http.NewServeMux()
	get := func(path string, reply func(*http.Request) Object) {
		routes.HandleFunc(path, func(w http.ResponseWriter, request *http.Request) {
			if body := reply(request); body != nil {
				_ = json.NewEncoder(w).Encode(body)
			} else {
				Refuse(w, http.StatusNotFound, "Not found.")
			}
		})
	}
	const endpoint = "/{region}/{interface}/"
	for path, reply := range r.cloud.compute() {
		get(endpoint+"compute/v2.1/"+path, reply)
	}
	for path, reply := range r.cloud.placement() {
		get(endpoint+"placement/"+path, reply)
	}
	get("/v3/registered_limits", func(*http.Request) Object { return Object{"registered_limits": list(nil)} })
	get("/v3/projects", func(*http.Request) Object { return Object{"projects": list(r.cloud.Projects)} })
	get(endpoint+"image/v2/images", func(request *http.Request) Object {
		return r.cloud.page(request, "images", len(r.cloud.Images), func(i, _ int) Object { return r.cloud.Images[i] })
	})
	get(endpoint+"image/v2/images/{id}", func(request *http.Request) Object {
		if i := slices.IndexFunc(r.cloud.UnlistedImages, func(image Object) bool { return image["id"] == request.PathValue("id") }); i >= 0 {
			return r.cloud.UnlistedImages[i]
		}
		return nil
	})
	return routes
}

func (c *fakeCloud) compute() map[string]func(*http.Request) Object {
	return map[string]func(*http.Request) Object{
		"{$}": func(*http.Request) Object {
			return Object{"version": Object{"min_version": fmt.Sprint("2.", c.OldestCompute), "version": fmt.Sprint("2.", c.NewestCompute)}}
		},
		"os-services": func(*http.Request) Object {
			services := []Object{}
			for _, host := range c.Hosts {
				services = append(services, Object{"host": host.Name, "zone": "nova", "status": "enabled", "state": "up"})
			}
			return Object{"services": services}
		},
		"os-aggregates":         func(*http.Request) Object { return Object{"aggregates": list(c.Aggregates)} },
		"os-hypervisors/detail": func(r *http.Request) Object { return c.page(r, "hypervisors", len(c.Hosts), c.hypervisor) },
		"servers/detail":        func(r *http.Request) Object { return c.page(r, "servers", len(c.Servers), c.server) },
		"flavors/detail": func(r *http.Request) Object {
			return c.page(r, "flavors", len(c.Flavors), func(i, minor int) Object {
				flavor := maps.Clone(c.Flavors[i])
				if minor < 61 {
					delete(flavor, "extra_specs")
				}
				return flavor
			})
		},
		"os-quota-sets/{id}": quotaSets, "os-quota-sets/{id}/{view}": quotaSets,
		"flavors/1/os-flavor-access": func(*http.Request) Object { return Object{"flavor_access": []Object{{"tenant_id": "project-id"}}} },
		"flavors/1/os-extra_specs":   func(*http.Request) Object { return Object{"extra_specs": smallSpecs()} },
		"os-server-groups": func(r *http.Request) Object {
			offset, _ := strconv.Atoi(r.FormValue("offset"))
			return Object{"server_groups": list(c.Groups[min(offset, len(c.Groups)):min(offset+c.PageSize, len(c.Groups))])}
		},
	}
}

func (c *fakeCloud) placement() map[string]func(*http.Request) Object {
	return map[string]func(*http.Request) Object{
		"{$}": func(*http.Request) Object {
			return Object{"versions": []Object{{"min_version": "1.0", "max_version": "1.39"}}}
		},
		"resource_providers": func(*http.Request) Object {
			providers := []Object{}
			for i, host := range c.Hosts {
				providers = append(providers, Object{"uuid": id(2, i), "name": host.Name + ".example.net", "root_provider_uuid": id(2, i)})
			}
			return Object{"resource_providers": providers}
		},
		"resource_providers/{uuid}/{part}": func(r *http.Request) Object {
			uuid, part := r.PathValue("uuid"), r.PathValue("part")
			i, _ := strconv.Atoi(uuid[strings.LastIndex(uuid, "-")+1:])
			return Object{part: Object{"inventories": c.inventories(i), "usages": c.Hosts[i].Usages, "traits": c.Hosts[i].Traits}[part]}
		},
	}
}

// page links every full page to the next as Nova does behind a proxy: by an address that cannot be followed.
func (c *fakeCloud) page(r *http.Request, key string, count int, item func(i, minor int) Object) Object {
	first := 0
	if marker := r.FormValue("marker"); marker != "" {
		position, known := c.sent.Load([2]any{key, marker})
		if !known {
			return nil
		}
		first = position.(int) + 1
	}
	size := c.PageSize
	if c.ShortPages {
		size--
	}
	items := []Object{}
	for i := first; i < min(count, first+size); i++ {
		items = append(items, item(i, minorOf(r)))
		c.sent.Store([2]any{key, items[len(items)-1]["id"]}, i)
	}
	page := Object{key: items}
	if len(items) == c.PageSize {
		page[key+"_links"] = []Object{{"rel": "next", "href": fmt.Sprintf("http://%s/behind-the-proxy?marker=%s", r.Host, items[size-1]["id"])}}
	}
	return page
}

func minorOf(r *http.Request) int {
	_, text, _ := strings.Cut(r.Header.Get("OpenStack-API-Version"), ".")
	minor, _ := strconv.Atoi(text)
	return minor
}

func list(objects []Object) []Object { return append([]Object{}, objects...) }
