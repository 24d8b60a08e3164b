package handlers

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Scope is what a token allows.
type Scope string

// The scopes.
const (
	ReadOnly  Scope = "read-only"
	ReadWrite Scope = "read-write"
)

// Token is the digest of a bearer token. Digests are of one length, so
// comparing them gives away nothing, and none can reach a log as a secret.
type Token struct {
	digest [sha256.Size]byte
	scope  Scope
}

// NewToken returns the Token of a secret.
func NewToken(secret string, scope Scope) Token { return Token{sha256.Sum256([]byte(secret)), scope} }

// Tokens are those that a server accepts.
type Tokens []Token

// scope returns what a secret allows, or nothing, in constant time.
func (t Tokens) scope(secret string) (scope Scope) {
	digest := sha256.Sum256([]byte(secret))
	for _, token := range t {
		if subtle.ConstantTimeCompare(digest[:], token.digest[:]) == 1 {
			scope = token.scope
		}
	}
	return scope
}

var bearerToken = regexp.MustCompile(`^[\w.~+/=-]{16,}$`)

// ParseTokens reads a token file: on each line a token, then its scope if that
// is not read-write, then any # comment. Errors never quote the file.
func ParseTokens(text string) (Tokens, error) {
	var tokens Tokens
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := append(strings.Fields(line), string(ReadWrite))
		if len(words) == 1 {
			continue
		}
		switch secret, scope := words[0], Scope(strings.ToLower(words[1])); {
		case len(words) > 3 || scope != ReadOnly && scope != ReadWrite:
			return nil, fmt.Errorf("line %d: write the token, then %s or %s, then any comment after #", i+1, ReadOnly, ReadWrite)
		case !bearerToken.MatchString(secret):
			return nil, fmt.Errorf("line %d: a token is 16 or more letters, digits or -._~+/=; make one with: openssl rand -hex 24", i+1)
		case tokens.scope(secret) != "":
			return nil, fmt.Errorf("line %d: the token is listed twice; remove one", i+1)
		default:
			tokens = append(tokens, NewToken(secret, scope))
		}
	}
	if len(tokens) == 0 {
		return nil, errors.New("it holds no token; add one with: openssl rand -hex 24")
	}
	return tokens, nil
}
