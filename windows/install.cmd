@echo off
rem Installs Qedro into the user's own folder. It needs no administrator's rights. See docs/officer/windows.md.
setlocal DisableDelayedExpansion
title Install Qedro
if not exist "%~dp0install.py" goto not_unpacked

set "PYTHON="
call :try py
call :try python
for %%V in (313 312 311 314) do call :try "%LOCALAPPDATA%\Programs\Python\Python%%V\python.exe"
call :try "%USERPROFILE%\miniforge3\python.exe"
if not defined PYTHON goto no_python

rem Not under AppData: what the Microsoft Store's Python writes there is hidden from other programs.
%PYTHON% -I "%~dp0install.py" "%USERPROFILE%\qedro-program"
set "STATUS=%ERRORLEVEL%"
goto finish

:try
rem Only a Python that runs counts. Windows comes with a python.exe that merely points to the Store.
if defined PYTHON exit /b
%1 -I -c "import sys; sys.exit(0 if sys.version_info >= (3, 11) else 1)" >nul 2>nul
if "%ERRORLEVEL%"=="0" set PYTHON=%1
exit /b

:not_unpacked
echo NOT INSTALLED. The file install.py must be in the same folder as this script.
echo If you opened a zip file, right-click it, choose "Extract All", and start again from the new folder.
set "STATUS=1"
goto finish

:no_python
echo NOT INSTALLED. Qedro needs Python 3.11 or later, and none was found.
echo Install Python from your company's software catalogue, the Microsoft Store or python.org.
echo Then double-click this script again.
set "STATUS=1"

:finish
echo.
pause
exit /b %STATUS%
