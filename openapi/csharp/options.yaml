generatorName: csharp
packageName: Statbook
