package golden

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers is the order of docs/architecture.md. A package belongs to the longest
// entry that is a prefix of its path, and imports nothing from a later one.
var layers = []string{
	"internal/diag",
	"internal/units",
	"internal/textfile",
	"internal/trend",
	"calc",
	"calc/ceph/crush",
	"calc/ceph",
	"internal/document",
	"internal/nova",
	"inventory/novaconf",
	"inventory",
	"internal/rounding",
	"inventory/trace",
	"scheduler/internal/hardware",
	"scheduler/internal/state",
	"scheduler/internal/rules",
	"scheduler/internal/engine",
	"scheduler/internal",
	"scheduler",
	"scheduler/plan",
	"scheduler/replay",
	"internal/importer",
	"internal/storage",
	"internal/tune",
	"internal/idle",
	"internal/render",
	"internal/deploy",
	"internal/runbook",
	"internal/view",
	"internal/report",
	"internal/manual",
	"cmd",
	".",
}

func layerOf(path string) int {
	for !slices.Contains(layers, path) {
		path = filepath.Dir(path)
	}
	return slices.Index(layers, path)
}

// productFiles visits every Go file that goes into the binary.
func productFiles(t *testing.T, visit func(path string, file *ast.File)) {
	t.Helper()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		path = strings.TrimPrefix(filepath.ToSlash(path), "../")
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "golden/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+path, nil, 0)
		if err == nil {
			visit(path, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	productFiles(t, func(path string, file *ast.File) {
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if own, isOwn := strings.CutPrefix(imported, "github.com/novacalc/novacalc/"); isOwn && layerOf(own) > layerOf(filepath.Dir(path)) {
				t.Errorf("%s imports %s, which comes after it", path, own)
			}
			if strings.Contains(imported, "gophercloud") && !strings.HasPrefix(path, "internal/importer/openstack/") {
				t.Errorf("%s imports gophercloud, which only internal/importer/openstack may", path)
			}
		}
	})
}

func TestLibrariesNeitherPrintNorExit(t *testing.T) {
	forbidden := []string{"fmt.Print", "fmt.Printf", "fmt.Println", "os.Stdout", "os.Stderr", "os.Exit", "log.Fatal", "log.Print", "log.Printf"}
	productFiles(t, func(path string, file *ast.File) {
		if layerOf(filepath.Dir(path)) >= layerOf("cmd") {
			return
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if owner, ok := selector.X.(*ast.Ident); ok && slices.Contains(forbidden, owner.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s", path, owner.Name, selector.Sel.Name)
				}
			}
			return true
		})
	})
}
