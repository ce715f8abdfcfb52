# Sets up, packages, and runs every test that Windows can, those in OBS's own libobs included. Arguments go to `cargo test`.
# Tests of real trackers' captures and real models run when CEETUBER_CORPUS names their folder.
. "$PSScriptRoot\setup.ps1"
$env:Path += ";$env:ProgramFiles\eSpeak NG"
if (-not (Get-Command espeak-ng -ErrorAction SilentlyContinue)) { Install-WithWinget eSpeak-NG.eSpeak-NG }
if ($env:CEETUBER_CORPUS -and -not (Get-Command ffmpeg -ErrorAction SilentlyContinue)) { Install-WithWinget Gyan.FFmpeg }
$env:Path += ";$env:LOCALAPPDATA\Microsoft\WinGet\Links"

$env:CEETUBER_EXTRACTED = Join-Path $PWD 'dist\windows\ceetuber'
$env:CEETUBER_LIBOBS = Find-ObsFolder
$env:Path += ";$env:CEETUBER_LIBOBS"
Invoke-Program cargo (@('test', '--release', '--locked', '--no-fail-fast') + $args)
