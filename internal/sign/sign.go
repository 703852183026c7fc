package sign

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	algorithm = "HMAC-SHA256"
	field     = "signature"
)

// The reasons why a document does not verify.
var (
	ErrUnsigned   = errors.New("it has no signature")
	ErrUnknownKey = errors.New("it names a key that this home folder does not have")
	ErrInvalid    = errors.New("it does not match its signature")
)

// Signature goes in a document's top-level "signature" field.
type Signature struct {
	Algorithm string `json:"algorithm"`
	KeyID     string `json:"keyId"`
	Value     string `json:"value"`
}

// Sign returns the signature of a value that marshals to a JSON object, ignoring any that it has.
// purpose names the kind of document, so that one kind cannot pass for another.
func (k *Keyring) Sign(purpose string, document any) (*Signature, error) {
	data, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	object, err := parse(data)
	if err != nil {
		return nil, err
	}
	signer, err := k.current()
	if err != nil {
		return nil, err
	}
	object[field] = map[string]any{"algorithm": algorithm, "keyId": signer.ID}
	return &Signature{algorithm, signer.ID, signer.mac(purpose, object)}, nil
}

// Verify returns the id of the key that signed a document. It takes the stored
// bytes and not a struct, whose fields differ from release to release.
func (k *Keyring) Verify(purpose string, data []byte) (keyID string, err error) {
	object, err := parse(data)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if _, signed := object[field]; !signed {
		return "", ErrUnsigned
	}
	signature, _ := object[field].(map[string]any)
	keyID, _ = signature["keyId"].(string)
	claimed, _ := signature["value"].(string)
	if keyID == "" {
		return "", ErrInvalid
	}
	keys, err := k.load()
	if err != nil {
		return "", err
	}
	index := slices.IndexFunc(keys, func(one key) bool { return one.ID == keyID })
	if index < 0 {
		return "", ErrUnknownKey
	}
	delete(signature, "value")
	if !hmac.Equal([]byte(claimed), []byte(keys[index].mac(purpose, object))) {
		return "", ErrInvalid
	}
	return keyID, nil
}

func (k key) mac(purpose string, object map[string]any) string {
	mac := hmac.New(sha256.New, k.Secret)
	mac.Write(appendCanonical(nil, []any{purpose, object}))
	return hex.EncodeToString(mac.Sum(nil))
}
