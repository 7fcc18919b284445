package secrets

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"

	"filippo.io/edwards25519"
)

const (
	pointSize     = 32
	signatureSize = ed25519.SignatureSize
)

// A keyPair is an Ed25519 key whose scalar also multiplies points. A device, a plain guest, a seed and a sealed move each have one.
type keyPair struct {
	private ed25519.PrivateKey
	public  string
	// eighth is the scalar over the cofactor.
	eighth *edwards25519.Scalar
	agreed map[string][]byte // by the other's public key
}

var overCofactor = edwards25519.NewScalar().Invert(scalarOf(8))

func newKeyPair(seed []byte) *keyPair {
	private, digest := ed25519.NewKeyFromSeed(seed), sha512.Sum512(seed)
	scalar := must(edwards25519.NewScalar().SetBytesWithClamping(digest[:32]))
	return &keyPair{private: private, public: string(private[ed25519.SeedSize:]), eighth: scalar.Multiply(scalar, overCofactor), agreed: map[string][]byte{}}
}

// times multiplies a point by the key, and drops any part of it that is outside the prime-order group.
func (k *keyPair) times(p *point) *point {
	return new(point).ScalarMult(k.eighth, new(point).MultByCofactor(p))
}

func (k *keyPair) sign(text []byte) string { return string(ed25519.Sign(k.private, text)) }

func signed(public string, text []byte, signature string) bool {
	return len(public) == pointSize && ed25519.Verify([]byte(public), text, []byte(signature))
}

// mask hides data from all but this key and another, or gives it back. A label must never cover two different data.
func (k *keyPair) mask(other, label, data string) string {
	if k.agreed[other] == nil {
		k.agreed[other] = k.times(decode(other)).Bytes()
	}
	masked := derive(k.agreed[other], label, len(data))
	subtle.XORBytes(masked, masked, []byte(data))
	return string(masked)
}

// derive is HKDF.
func derive(secret []byte, label string, size int) []byte {
	return must(hkdf.Key(sha256.New, secret, []byte("understudy secrets 1"), label, size))
}

// DeviceSeed derives what a device or a plain guest reads its secrets with, from a secret that it keeps anyway.
func DeviceSeed(kept []byte) [32]byte { return [32]byte(derive(kept, "device", 32)) }

// must is for calls that fail only on an argument of the wrong length.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
