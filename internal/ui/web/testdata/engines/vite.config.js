export default { build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 4000 } };
