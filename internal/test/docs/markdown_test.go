package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// root is this checkout, as seen from the package's folder.
const root = "../../.."

var repository = os.DirFS(root)

// notSources are the folders and files of a checkout that are not part of the project. The last two hold its owner's secrets.
var notSources = []string{".git", ".cache", "bin", "dist", "node_modules", "proxmox-mcp.yaml", ".env"}

// page is what the tests need of a Markdown file.
type page struct {
	// name is the path from the root of the checkout.
	name    string
	anchors []string
	// links are the destinations of links and pictures, as written.
	links  []string
	blocks []block
	// rows are those of all tables, as the plain text of each cell by its column's heading.
	rows []map[string]string
}

// block is a block of code. Its language is empty if it names none.
type block struct {
	language, text string
	// place is the file and the line.
	place string
}

func readPage(t *testing.T, name string) *page {
	t.Helper()
	source, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(name, source)
}

func parsePage(name string, source []byte) *page {
	p := &page{name: name}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			p.addAnchor(plainText(node, source))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.FencedCodeBlock:
			p.addBlock(string(node.Language(source)), node.Lines(), source)
		case *ast.CodeBlock:
			p.addBlock("", node.Lines(), source)
		case *tables.TableRow:
			row, heading := map[string]string{}, node.Parent().FirstChild().FirstChild()
			for cell := node.FirstChild(); cell != nil; cell, heading = cell.NextSibling(), heading.NextSibling() {
				row[plainText(heading, source)] = plainText(cell, source)
			}
			p.rows = append(p.rows, row)
		}
	})
	return p
}

var notInAnAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	plain := strings.ReplaceAll(notInAnAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := plain
	for n := 1; slices.Contains(p.anchors, anchor); n++ {
		anchor = fmt.Sprintf("%s-%d", plain, n)
	}
	p.anchors = append(p.anchors, anchor)
}

func (p *page) addBlock(language string, lines *text.Segments, source []byte) {
	if lines.Len() > 0 {
		line := 1 + strings.Count(string(source[:lines.At(0).Start]), "\n")
		p.blocks = append(p.blocks, block{language, string(lines.Value(source)), fmt.Sprintf("%s:%d", p.name, line)})
	}
}

func walk(top ast.Node, visit func(ast.Node)) {
	visit(top)
	for child := top.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

func plainText(top ast.Node, source []byte) string {
	var plain strings.Builder
	walk(top, func(node ast.Node) {
		if piece, ok := node.(*ast.Text); ok {
			plain.Write(piece.Value(source))
		}
	})
	return plain.String()
}

// sourceFiles lists the files of the checkout, by their paths from its root.
func sourceFiles() (names []string, err error) {
	err = fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch foreign := slices.Contains(notSources, path.Base(name)); {
		case err != nil:
		case foreign && entry.IsDir():
			return fs.SkipDir
		case !foreign && entry.Type().IsRegular():
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// manual returns every Markdown file by its name, except those that are a test's data.
func manual(t *testing.T) map[string]*page {
	t.Helper()
	names, err := sourceFiles()
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]*page{}
	for _, name := range names {
		if path.Ext(name) == ".md" && !strings.Contains(name, "/testdata/") {
			pages[name] = readPage(t, name)
		}
	}
	return pages
}
