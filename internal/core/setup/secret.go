package setup

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/text/unicode/norm"
)

// SecretSize is the bytes in what Secret returns.
const SecretSize = 16

// passwordRounds slows down a false host that guesses at a joiner's proof.
const passwordRounds = 100_000

// Secret derives what peers prove to each other from a room's password, or returns "" for none.
func Secret(password string, roomID uint64) string {
	if password == "" {
		return ""
	}
	salt := binary.BigEndian.AppendUint64([]byte("understudy room "), roomID)
	secret, err := pbkdf2.Key(sha256.New, norm.NFC.String(password), salt, passwordRounds, SecretSize)
	if err != nil {
		panic(err) // Only the constants above could cause it.
	}
	return string(secret)
}
