"""Reads the state of the left button and the space bar 30 times a second, as a game does, and reports each change."""

import json

import pygame


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


pygame.display.init()
screen = pygame.display.set_mode((400, 240))
pygame.display.set_caption("game")
clock = pygame.time.Clock()
before = {"button": False, "space": False}
while True:
    pygame.event.pump()
    now = {"button": pygame.mouse.get_pressed()[0], "space": pygame.key.get_pressed()[pygame.K_SPACE]}
    for name, is_down in now.items():
        if is_down != before[name]:
            report(name, "down" if is_down else "up")
    before = now
    # Drawing waits for the compositor, which on a busy machine can take longer than a button is held.
    if pygame.event.get([pygame.WINDOWSHOWN, pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED]):
        screen.fill("white")
        pygame.display.flip()
    clock.tick(30)
