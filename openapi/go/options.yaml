generatorName: go
packageName: statbook
gitUserId: example
gitRepoId: statbook
additionalProperties:
  withGoMod: false
globalProperties:
  apiTests: false
