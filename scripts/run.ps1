# Sets up, builds, installs the plugin for your OBS, and opens OBS on a demo scene. Arguments go to OBS.
. "$PSScriptRoot\setup.ps1"
Invoke-Program dist\windows\ceetuber\bin\ceetuber.exe @('install')

# The demo is a scene collection of its own. Yours are still in OBS's Scene Collection menu.
$scenes = Join-Path $env:APPDATA 'obs-studio\basic\scenes'
$demo = Join-Path $scenes 'Ceetuber_Demo.json'
if (-not (Test-Path -LiteralPath $demo)) {
    New-Item -ItemType Directory -Force $scenes | Out-Null
    Copy-Item scripts\demo\basic\scenes\Ceetuber_Demo.json $demo
}
$obs = Find-ObsFolder
Start-Process (Join-Path $obs 'obs64.exe') -WorkingDirectory $obs -ArgumentList (@('--collection', '"Ceetuber Demo"') + $args)
