package invalid

import (
	"fmt"
	"strings"
)

// Quote returns a user's text in quotes, cut to a length that suits a message.
func Quote(text string) string {
	const longest = 80
	if cut := fmt.Sprintf("%.*s", longest, text); len(cut) < len(text) {
		text = cut + "..."
	}
	return fmt.Sprintf("%q", text)
}

// List quotes the first names of a list, and counts the others.
func List(names []string) string {
	const most = 24
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
