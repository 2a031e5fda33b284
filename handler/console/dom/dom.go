// Package dom finds and edits the elements of a parsed page.
package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Tag matches elements with any of the names.
func Tag(names ...string) func(*html.Node) bool {
	return func(node *html.Node) bool { return node.Type == html.ElementNode && slices.Contains(names, node.Data) }
}

// With matches elements that have the attribute.
func With(key string) func(*html.Node) bool {
	return func(node *html.Node) bool { return Has(node, key) }
}

// All returns the descendants that match, in the page's order.
func All(root *html.Node, match func(*html.Node) bool) (found []*html.Node) {
	for node := range root.Descendants() {
		if match(node) {
			found = append(found, node)
		}
	}
	return found
}

// First returns the first descendant that matches, or nil.
func First(root *html.Node, match func(*html.Node) bool) *html.Node {
	for node := range root.Descendants() {
		if match(node) {
			return node
		}
	}
	return nil
}

// ByID returns the descendant with the id, or nil.
func ByID(root *html.Node, id string) *html.Node {
	return First(root, func(node *html.Node) bool { return Attr(node, "id") == id })
}

// Closest returns the node or its nearest ancestor that matches, or else fallback.
func Closest(node *html.Node, match func(*html.Node) bool, fallback *html.Node) *html.Node {
	for ; node != nil; node = node.Parent {
		if match(node) {
			return node
		}
	}
	return fallback
}

func index(node *html.Node, key string) int {
	return slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key })
}

// Has reports whether the node has the attribute.
func Has(node *html.Node, key string) bool { return index(node, key) >= 0 }

// Attr returns an attribute's value, which is empty if it is missing.
func Attr(node *html.Node, key string) string {
	if at := index(node, key); at >= 0 {
		return node.Attr[at].Val
	}
	return ""
}

// Set adds or replaces an attribute.
func Set(node *html.Node, key, value string) {
	if at := index(node, key); at >= 0 {
		node.Attr[at].Val = value
	} else {
		node.Attr = append(node.Attr, html.Attribute{Key: key, Val: value})
	}
}

// Toggle adds or removes an attribute that has no value.
func Toggle(node *html.Node, key string, on bool) {
	if on {
		Set(node, key, "")
	} else if at := index(node, key); at >= 0 {
		node.Attr = slices.Delete(node.Attr, at, at+1)
	}
}

// Text returns all the text inside the node.
func Text(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}

// SetText replaces what is inside the node.
func SetText(node *html.Node, text string) {
	for node.FirstChild != nil {
		node.RemoveChild(node.FirstChild)
	}
	if text != "" {
		node.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
}

// Element returns a new element that holds text.
func Element(tag, text string, keysAndValues ...string) *html.Node {
	node := &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag))}
	for pair := range slices.Chunk(keysAndValues, 2) {
		Set(node, pair[0], pair[1])
	}
	SetText(node, text)
	return node
}

// InsertAfter adds nodes, which have no parent, after a sibling.
func InsertAfter(sibling *html.Node, nodes ...*html.Node) {
	next := sibling.NextSibling
	for _, node := range nodes {
		sibling.Parent.InsertBefore(node, next)
	}
}
