# Shared by run.ps1 and test.ps1: goes to the project's root, installs what is missing, and builds the package.
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'
Set-Location -LiteralPath (Split-Path $PSScriptRoot)

# PowerShell carries on after a program fails.
function Invoke-Program([string] $Program, [string[]] $Arguments) {
    & $Program @Arguments
    if ($LASTEXITCODE -ne 0) { throw "$Program failed with exit code $LASTEXITCODE" }
}

function Install-WithWinget([string] $Id, [string[]] $Options = @()) {
    Invoke-Program winget (@('install', '--exact', '--id', $Id, '--accept-source-agreements') + $Options)
}

$vswhere = Join-Path ${env:ProgramFiles(x86)} 'Microsoft Visual Studio\Installer\vswhere.exe'
$linker = 'Microsoft.VisualStudio.Component.VC.Tools.x86.x64'
if (-not ((Test-Path -LiteralPath $vswhere) -and (& $vswhere -products * -requires $linker -property installationPath))) {
    $workload = '--passive --wait --includeRecommended --add Microsoft.VisualStudio.Workload.VCTools'
    Install-WithWinget Microsoft.VisualStudio.2022.BuildTools @('--force', '--override', $workload)
}

$env:Path += ";$HOME\.cargo\bin"
if (-not (Get-Command rustup -ErrorAction SilentlyContinue)) { Install-WithWinget Rustlang.Rustup }
$env:RUSTUP_TOOLCHAIN = (Select-String -Path Cargo.toml -Pattern '^rust-version = "(.*)"').Matches[0].Groups[1].Value
Invoke-Program rustup @('toolchain', 'install', '--profile', 'minimal', $env:RUSTUP_TOOLCHAIN)

# The installer notes its folder in the registry.
function Find-ObsFolder {
    $keys = 'HKLM:\SOFTWARE\OBS Studio', 'HKLM:\SOFTWARE\WOW6432Node\OBS Studio' | Where-Object { Test-Path $_ }
    $keys | ForEach-Object { Join-Path (Get-Item $_).GetValue('') 'bin\64bit' } | Select-Object -First 1
}
if (-not (Find-ObsFolder)) { Install-WithWinget OBSProject.OBSStudio }

$env:CARGO_TARGET_DIR = Join-Path $PWD 'target'
Invoke-Program cargo @('build', '--release', '--locked')
Invoke-Program target\release\ceetuber-packager.exe @('windows', 'target\release')
