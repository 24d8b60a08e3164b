// Package invalid is the error for input that its sender must change. Any
// other error is the service's own fault.
package invalid

import "fmt"

// Error names a cause, its place and the way out, in words fit for the user.
type Error struct {
	Field    string // the request field at fault, such as "params.epsilon", if there is one
	Message  string
	TooLarge bool // the input is past a stated limit of size
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// Errorf returns an Error whose message names the place itself.
func Errorf(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// Field returns an Error about one field of a request.
func Field(field, format string, args ...any) error {
	return &Error{Field: field, Message: fmt.Sprintf(format, args...)}
}

// TooLarge returns an Error about an upload that is past a limit of size.
func TooLarge(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), TooLarge: true}
}
