// Floats runs a module's export "f" on wazero's compiler, and prints its memory.
package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/tetratelabs/wazero"
)

func main() {
	ctx := context.Background()
	source, _ := io.ReadAll(os.Stdin)
	module, err := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler()).Instantiate(ctx, source)
	if err != nil {
		panic(err)
	}
	if _, err := module.ExportedFunction("f").Call(ctx); err != nil {
		panic(err)
	}
	memory, _ := module.Memory().Read(0, 1<<16)
	fmt.Printf("%x", memory)
}
