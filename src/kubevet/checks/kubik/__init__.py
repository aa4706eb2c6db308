"""Rules in Kubik, the JavaScript rule language of Kubevious."""
