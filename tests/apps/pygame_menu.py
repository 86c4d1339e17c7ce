"""A game's menu on a gradient, with round buttons for the levels. It is nothing but pixels."""

import json

import pygame

BUTTONS = {"New game": pygame.Rect(40, 110, 150, 44), "Quit": pygame.Rect(196, 110, 150, 44)}
LEVELS = {str(level): pygame.Rect(60 * level - 20, 180, 48, 48) for level in range(1, 6)}


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


def write(text, size, middle):
    picture = pygame.font.Font(None, size).render(text, True, "white")
    screen.blit(picture, picture.get_rect(center=middle))


def draw(status):
    for y in range(screen.get_height()):
        pygame.draw.line(screen, (20, 20 + min(y, 300) // 6, 50 + min(y, 300) // 3), (0, y), (screen.get_width(), y))
    write("High score: 9250", 48, (190, 55))
    for label, rect in (BUTTONS | LEVELS).items():
        pygame.draw.rect(screen, "#b03060", rect, border_radius=8 if label in BUTTONS else 24)
        write(label, 28, rect.center)
    write(status, 24, (190, 265))
    pygame.display.flip()


pygame.display.init()
pygame.font.init()
screen = pygame.display.set_mode((386, 300))
pygame.display.set_caption("Game")
status = "Choose a level"
draw(status)
report("ready")
while (event := pygame.event.wait()).type != pygame.QUIT:
    if event.type == pygame.MOUSEBUTTONDOWN:
        for label, rect in (BUTTONS | LEVELS).items():
            if rect.collidepoint(event.pos):
                status = f"You chose {label}"
                report("pressed", label)
    draw(status)
