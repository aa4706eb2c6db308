"""Where manifests come from: files, standard input, renderers and clusters."""
